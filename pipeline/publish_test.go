package pipeline_test

import (
	"context"
	"encoding/csv"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/exfor/realdata"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/store"
)

func realSnapshot(t testing.TB) *store.Snapshot {
	db, err := store.Open(realdata.DB(t))
	if err != nil {
		t.Fatal(err)
	}
	return snapshotOf(t, db)
}

func sampleSnapshot(t testing.TB) *store.Snapshot {
	db, err := store.Create(filepath.Join(t.TempDir(), "exfor.db"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := pipeline.Ingest(t.Context(), db, []string{"../testdata/sample"}, pipeline.IngestOptions{}); err != nil {
		t.Fatal(err)
	}
	return snapshotOf(t, db)
}

func snapshotOf(t testing.TB, db *store.DB) *store.Snapshot {
	t.Cleanup(func() { db.Close() })
	snapshot, err := pipeline.Snapshot(t.Context(), db, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { snapshot.Close() })
	return snapshot
}

func queryOf(t testing.TB, patterns ...string) pipeline.Query {
	var query pipeline.Query
	for _, text := range patterns {
		pattern, err := nuclear.ParsePattern(text)
		if err != nil {
			t.Fatal(err)
		}
		query.Patterns = append(query.Patterns, pattern)
	}
	return query
}

// publish evaluates the patterns into a folder.
func publish(t testing.TB, snapshot *store.Snapshot, dir string, layout pipeline.Layout, patterns ...string) []pipeline.Shelf {
	ctx, folder := t.Context(), pipeline.NewFolder(dir, func(message string) { t.Error(message) })
	var shelves []pipeline.Shelf
	for shelf, err := range pipeline.Stream(ctx, pipeline.Materials(ctx, snapshot, queryOf(t, patterns...)),
		func(s *curate.Selection) *pipeline.Item {
			return layout.Prepare(pipeline.Fit(ctx, s, evaluate.Options{}))
		},
		func(_ pipeline.Material, items []*pipeline.Item) pipeline.Shelf { return layout.Shelve(items) },
	) {
		if err == nil {
			err = folder.Write(shelf.Files...)
		}
		if err != nil {
			t.Fatal(err)
		}
		shelves = append(shelves, shelf)
	}
	return shelves
}

func TestTheNumberOfWorkersChangesNoByte(t *testing.T) {
	snapshot := sampleSnapshot(t)
	files := func(workers int) (all []export.File) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(workers))
		for _, shelf := range publish(t, snapshot, t.TempDir(), pipeline.Layout{Covariances: true}, "*") {
			all = append(append(all, shelf.Files...), export.File{Path: "index.csv", Data: export.Index(shelf.Rows)})
		}
		return all
	}
	one := files(1)
	if len(one) < 50 || !cmp.Equal(one, files(7), cmp.Comparer(slices.Equal[[]byte])) {
		t.Errorf("one worker's %d files differ from those of seven", len(one))
	}
	for _, file := range one {
		if !strings.Contains(string(file.Data), "INVENTED DATA") {
			t.Errorf("%s doesn't say that it is invented", file.Path)
		}
	}
}

func TestTheSampleGivesBackItsTrueCurves(t *testing.T) {
	curves := map[string]*evaluate.Evaluation{}
	for _, shelf := range publish(t, sampleSnapshot(t), t.TempDir(), pipeline.Layout{}, "*") {
		for _, outcome := range shelf.Outcomes {
			if outcome.Err == nil {
				curves[outcome.Reaction.String()+string(outcome.Yield)] = outcome.Result.Curve
				curves[outcome.Reaction.String()] = outcome.Result.Curve
			}
		}
	}
	file, err := os.Open("../testdata/truth.csv")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		curve := curves[row[0]+row[1]]
		if curve == nil {
			if row[0] != "Ni-nat(p,x)Sc-44m" { // which has two points
				t.Errorf("%s %s is not evaluated", row[0], row[1])
			}
			continue
		}
		energyMeV, _ := strconv.ParseFloat(row[2], 64)
		trueMb, _ := strconv.ParseFloat(row[3], 64)
		if v := curve.At([]float64{energyMeV})[0]; math.Abs(math.Log(v.SigmaMb/trueMb)) > 3*v.SDLog {
			t.Errorf("%s at %g MeV is %.4g mb ±%.2g, and truly %g", row[0], energyMeV, v.SigmaMb, v.SDLog, trueMb)
		}
	}
}

func TestAFailedReactionLeavesNoFileAndStopsNoOther(t *testing.T) {
	selections, err := pipeline.Select(t.Context(), sampleSnapshot(t), queryOf(t, "natNi(p,x)7Be", "natNi(p,x)22Na", "natNi(p,x)44mSc", "natNi(p,x)48Cr", "natNi(p,x)58Co"))
	if err != nil {
		t.Fatal(err)
	}
	selections[0].Problem.Datasets[0].Points[0].SigmaMb = math.NaN()
	var outcomes []pipeline.Outcome
	for _, selection := range selections {
		outcomes = append(outcomes, pipeline.Fit(t.Context(), selection, evaluate.Options{}))
	}
	outcomes[3].Result.Curve = nil // the writer panics

	shelf := pipeline.Render(outcomes, pipeline.Layout{})
	var statuses []export.Status
	var paths []string
	for _, row := range shelf.Rows {
		statuses = append(statuses, row.Status)
		if (row.Reason == "") != (row.Status == export.Evaluated) {
			t.Errorf("%s is %s, for the reason %q", row.Reaction, row.Status, row.Reason)
		}
	}
	for _, file := range shelf.Files {
		paths = append(paths, file.Path)
		if text := string(file.Data); strings.Contains(text, "Be-7") || strings.Contains(text, "Cr-48") {
			t.Errorf("%s holds a failed reaction", file.Path)
		}
	}
	if want := []export.Status{export.Failed, export.Evaluated, export.Refused, export.Failed, export.Evaluated}; !slices.Equal(statuses, want) || len(paths) != 3 {
		t.Errorf("got %v and %v", statuses, paths)
	}
}

func TestStreamStops(t *testing.T) {
	broken := errors.New("broken")
	count := func(ctx context.Context, failAt, breakAt int, at func(n int)) (n int, last error) {
		materials := func(yield func(pipeline.Material, error) bool) {
			for z := 0; z != failAt; z++ {
				if !yield(pipeline.Material{Target: nuclear.Nuclide{Z: z}, Selections: make([]*curate.Selection, z%4)}, nil) {
					return
				}
			}
			yield(pipeline.Material{}, broken)
		}
		for z, err := range pipeline.Stream(ctx, materials, func(*curate.Selection) int { return 0 }, func(m pipeline.Material, _ []int) int { return m.Target.Z }) {
			if last = err; err != nil || n == breakAt {
				break
			}
			if z != n {
				t.Fatalf("material %d comes in place %d", z, n)
			}
			n++
			at(n)
		}
		return n, last
	}
	if n, err := count(t.Context(), 100, -1, func(int) {}); n != 100 || !errors.Is(err, broken) {
		t.Errorf("a failing source gives %d materials and %v", n, err)
	}
	if n, err := count(t.Context(), -1, 5, func(int) {}); n != 5 || err != nil {
		t.Errorf("a break gives %d materials and %v", n, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if n, err := count(ctx, -1, -1, func(int) { cancel() }); n != 1 || !errors.Is(err, context.Canceled) {
		t.Errorf("cancelling gives %d materials and %v", n, err)
	}
}

func BenchmarkRenderNickel(b *testing.B) {
	shelf := publish(b, realSnapshot(b), b.TempDir(), pipeline.Layout{}, "natNi(p,x)*")[0]
	for b.Loop() {
		pipeline.Render(shelf.Outcomes, pipeline.Layout{})
	}
}
