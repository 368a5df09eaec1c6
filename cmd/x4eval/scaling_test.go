package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/x4eval/x4eval/exfor/realdata"
)

// benchmarkIngest pipes what write gives into the program.
func benchmarkIngest(b *testing.B, write func(io.Writer)) {
	for b.Loop() {
		in, out := io.Pipe()
		go func() {
			buffered := bufio.NewWriterSize(out, 1<<20)
			write(buffered)
			out.CloseWithError(buffered.Flush())
		}()
		measure(b, in, "ingest", "-", "--db", filepath.Join(b.TempDir(), "exfor.db"))
	}
}

// measure runs the program, and reports its CPU time and peak memory.
func measure(b *testing.B, stdin io.Reader, args ...string) {
	command := exec.Command("x4eval", args...)
	command.Stdin = stdin
	if said, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, said)
	}
	state := command.ProcessState
	b.ReportMetric((state.UserTime() + state.SystemTime()).Seconds(), "cpu-s")
	b.ReportMetric(peakMB(state), "peak-MB")
}

func peakMB(state *os.ProcessState) float64 {
	peak := float64(state.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" { // which counts bytes, not kB
		peak /= 1024
	}
	return peak
}

// BenchmarkScalingOwnTable evaluates the sample together with an invented table.
func BenchmarkScalingOwnTable(b *testing.B) {
	db, path := filepath.Join(b.TempDir(), "exfor.db"), filepath.Join(b.TempDir(), "own.csv")
	check(b, exec.Command("x4eval", "ingest", "../../testdata/sample", "--db", db).Run())
	for _, rows := range []int{100_000, 1_000_000, 10_000_000} {
		b.Run(fmt.Sprint(rows, "rows"), func(b *testing.B) {
			file, err := os.Create(path)
			check(b, err)
			table := bufio.NewWriter(file)
			fmt.Fprintln(table, "energy_mev,sigma_mb,unc_mb")
			for i := range rows {
				fmt.Fprintf(table, "%.5f,%.3f,0.3\n", 100+2900*float64(i)/float64(rows), 4+float64(i*7919%1000)/1000)
			}
			check(b, errors.Join(table.Flush(), file.Close()))
			for b.Loop() {
				measure(b, nil, "evaluate", "natNi(p,x)7Be", "--data", path, "--db", db)
			}
		})
	}
}

// BenchmarkScalingEntry invents one time-of-flight table.
func BenchmarkScalingEntry(b *testing.B) {
	for _, megabytes := range []int{5, 50, 500} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			benchmarkIngest(b, func(w io.Writer) {
				const rowBytes = 45
				rows := megabytes * 1e6 / rowBytes
				fmt.Fprintf(w, "ENTRY            Z0001\nSUBENT        Z0001001\nENDSUBENT\nSUBENT        Z0001002\n"+
					"BIB\nREACTION   (26-FE-0(N,TOT),,SIG)\nENDBIB\nDATA                 4%11d\n"+
					"EN         EN-RSL     DATA       ERR-S\nEV         EV         B          B\n", rows)
				for i := range rows {
					fmt.Fprintf(w, "%11.1f%11.3f%11.6f%11.6f\n", float64(i+1), float64(i)/1e3, 3+float64(i*7919%1000003)/1e6, 0.05)
				}
				fmt.Fprint(w, "ENDDATA\nENDSUBENT\nENDENTRY\n")
			})
		})
	}
}

// BenchmarkScalingMasterFile joins renumbered copies of the real library.
func BenchmarkScalingMasterFile(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join(realdata.EXFOR(b), "*", "*.x4"))
	if err != nil {
		b.Fatal(err)
	}
	for _, copies := range []int{1, 10} {
		b.Run(fmt.Sprint(copies, "x"), func(b *testing.B) {
			benchmarkIngest(b, func(w io.Writer) {
				const firstID = 36 * 36 * 36 * 36 // "10000" in base 36
				for i := range copies * len(paths) {
					path := paths[i%len(paths)]
					text, err := os.ReadFile(path)
					if err != nil {
						b.Error(err)
					}
					from, to := strings.TrimSuffix(filepath.Base(path), ".x4"), strings.ToUpper(strconv.FormatInt(int64(firstID+i), 36))
					renumbered := string(text)
					for _, record := range []string{"ENTRY            ", "SUBENT        ", "NOSUBENT      "} {
						renumbered = strings.ReplaceAll(renumbered, record+from, record+to)
					}
					fmt.Fprint(w, renumbered)
				}
			})
		})
	}
}
