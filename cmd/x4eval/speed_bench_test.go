package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/x4eval/x4eval/exfor/realdata"
)

// BenchmarkSpeed times the program on the whole library. Its unit is one pass
// of gzip -1 over the same files, which makes machines comparable.
func BenchmarkSpeed(b *testing.B) {
	source := realdata.EXFOR(b)
	for b.Loop() {
		dir, peak := b.TempDir(), 0.0
		seconds := func(tries int, command ...string) float64 {
			least := time.Hour
			for range tries {
				cmd := exec.CommandContext(b.Context(), command[0], command[1:]...)
				cmd.Dir, cmd.Env = dir, append(os.Environ(), "X4EVAL_DB=exfor.db")
				began := time.Now()
				if output, err := cmd.CombinedOutput(); err != nil {
					b.Fatalf("%v: %v\n%s", command, err, output)
				}
				least = min(least, time.Since(began))
				peak = max(peak, peakMB(cmd.ProcessState))
			}
			return least.Seconds()
		}
		unit := seconds(2, "sh", "-c", `find "$0" -type f -exec cat {} + | gzip -1 >/dev/null`, source)
		night := []string{"x4eval", "run", "--source", source, "--out", "library", "*"}
		b.ReportMetric(unit, "gzip-s")
		b.ReportMetric(seconds(1, "x4eval", "ingest", source)/unit, "ingest/gzip")
		b.ReportMetric(seconds(3, "x4eval", "select", "natNi(p,X)58Co")/unit, "select/gzip")
		b.ReportMetric(seconds(3, "x4eval", "evaluate", "natNi(p,X)7Be", "natNi(p,X)22Na", "natNi(p,X)48Cr", "natNi(p,X)58Co")/unit, "nickel/gzip")
		b.ReportMetric(seconds(1, night...)/unit, "library/gzip")
		b.ReportMetric(seconds(1, night...)/unit, "unchanged/gzip")
		b.ReportMetric(peak, "peak-MB")
		database, err := os.Stat(filepath.Join(dir, "exfor.db"))
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(database.Size())/1e6, "database-MB")
	}
}
