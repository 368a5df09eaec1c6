package pipeline_test

import (
	"path/filepath"
	"testing"

	"github.com/x4eval/x4eval/exfor/realdata"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/store"
)

func BenchmarkIngestLibrary(b *testing.B) {
	library := realdata.EXFOR(b)
	for b.Loop() {
		db, err := store.Create(filepath.Join(b.TempDir(), "exfor.db"))
		if err != nil {
			b.Fatal(err)
		}
		if _, err := pipeline.Ingest(b.Context(), db, []string{library}, pipeline.IngestOptions{}); err != nil {
			b.Fatal(err)
		}
		db.Close()
	}
}
