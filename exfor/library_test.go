package exfor_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/exfor/realdata"
)

type census struct{ entries, subentries, deleted, tables, commons, datasets, rows int }

func (c *census) add(t *testing.T, path string) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for reader := exfor.NewReader(file, path); ; {
		entry, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			t.Error(err)
			return
		}
		c.entries++
		c.deleted += len(entry.Deleted)
		for _, s := range entry.Subentries {
			c.subentries++
			c.datasets += len(s.Datasets())
			if s.Common != nil {
				c.commons++
			}
			if s.Data != nil {
				c.tables++
				c.rows += s.Data.Rows
			}
		}
	}
}

// The counts are those of the IAEA's master release of 2026-06-29, less its 25 largest entries.
func TestWholeLibrary(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(realdata.EXFOR(t), "*", "*.x4"))
	if err != nil {
		t.Fatal(err)
	}
	var got census
	for _, path := range paths {
		got.add(t, path)
	}
	if want := (census{27045, 200215, 20012, 171382, 84250, 189818, 15964186}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
