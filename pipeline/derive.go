package pipeline

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/x4eval/x4eval/exfor"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/store"
)

// derivation names the rules that turn stored texts into tables. Raise the
// first number when parsing, merging or citations change what they give.
var derivation = fmt.Sprintf("1.%d", curate.Version)

// An Update tells what ingesting or syncing did to the entries.
type Update struct {
	New, Changed, Unchanged, Deleted int
	Older                            int     // texts that lost, wholly or in part, to newer ones already stored
	Strays                           int     // files that weren't EXFOR and were passed over
	Faults                           []error // what was skipped, each with its place
}

// String gives the counts of entries.
func (u Update) String() string {
	return fmt.Sprintf("%d new entries, %d changed, %d deleted, %d unchanged", u.New, u.Changed, u.Deleted, u.Unchanged)
}

// Progress is told, from any goroutine, how far a stage has come. A total of zero is unknown.
type Progress func(stage string, done, total int)

func (p Progress) report(stage string, done, total int) {
	if p != nil {
		p(stage, done, total)
	}
}

// An updater changes the database in two steps. It first stores the copies that
// it reads, unparsed. Then it merges and derives each entry whose copies changed.
type updater struct {
	*store.Writer
	progress  Progress
	firstPass int
	touched   []string // entries that lost a copy, or whose rules changed

	mutex  sync.Mutex
	update Update
}

func newUpdater(ctx context.Context, db *store.DB, progress Progress) (*updater, error) {
	w, err := db.Write(ctx)
	if err != nil {
		return nil, err
	}
	return &updater{Writer: w, progress: progress, firstPass: w.Pass()}, nil
}

// note changes the tally, from any goroutine.
func (u *updater) note(change func(*Update)) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	change(&u.update)
}

// inParallel does work on each item, and stops at the first error. One worker
// more than there are cores keeps those busy while another waits for the writer.
func inParallel[T any](ctx context.Context, items []T, work func(context.Context, T) error) error {
	const maxWorkers = 8 // beyond which the one writer is the limit, and each holds an entry
	group, stopped := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0)+1, maxWorkers) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < len(items) && stopped.Err() == nil; i = int(next.Add(1)) - 1 {
				if err := work(stopped, items[i]); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// derive brings the derived tables in line with the copies.
func (u *updater) derive(ctx context.Context) error {
	stored, err := u.Derivation()
	if err != nil {
		return err
	}
	var entries []string
	if stored == derivation {
		entries, err = u.Arrived(u.firstPass)
	} else {
		entries, err = u.Rederive(derivation)
	}
	if err != nil {
		return err
	}
	entries = append(entries, u.touched...)
	slices.Sort(entries)
	entries = slices.Compact(entries)

	var done atomic.Int64
	err = inParallel(ctx, entries, func(_ context.Context, id string) error {
		u.progress.report("converting entries", int(done.Add(1)), len(entries))
		return u.deriveEntry(id)
	})
	slices.SortStableFunc(u.update.Faults, compareFaults)
	return err
}

func (u *updater) deriveEntry(id string) error {
	copies, err := u.Copies(id)
	if err != nil {
		return err
	}
	sortCopies(copies)
	if copies, err = u.prune(copies, func(i int) bool { return !repeated(copies, i) }); err != nil {
		return err
	}
	before, faulty, err := u.Digest(id)
	if err != nil {
		return err
	}
	if !faulty && bytes.Equal(before, digest(copies)) {
		u.count(before, before)
		return nil
	}

	m, err := merge(id, copies)
	if err != nil {
		return err
	}
	u.noteArrivals(m, copies)
	needed := m.needed()
	if copies, err = u.prune(copies, func(i int) bool { return needed[i] }); err != nil {
		return err
	}
	if before != nil || faulty {
		if err := u.Delete(id); err != nil {
			return err
		}
	}
	for _, fault := range m.faults {
		if err := u.PutFault(id, fault.value.Error()); err != nil {
			return err
		}
	}
	entry := m.entry()
	if entry == nil {
		u.count(before, nil)
		return nil
	}
	u.count(before, digest(copies))
	return u.Put(store.Derived{Entry: entry, Digest: digest(copies), Measurements: measurements(entry)})
}

// repeated reports whether the next copy says the same as this one.
func repeated(copies []store.Copy, i int) bool {
	return i+1 < len(copies) && copies[i].SHA256 == copies[i+1].SHA256 && copies[i].Partial() == copies[i+1].Partial()
}

// prune drops the ingested copies that aren't needed. A followed source's copies mirror it, so they stay.
func (u *updater) prune(copies []store.Copy, needed func(i int) bool) (kept []store.Copy, err error) {
	for i, c := range copies {
		if c.Source != "" || needed(i) {
			kept = append(kept, c)
		} else if err := u.Drop(c); err != nil {
			return nil, err
		}
	}
	return kept, nil
}

// noteArrivals tallies the faults and losses of the copies that were just read.
func (u *updater) noteArrivals(m *merger, copies []store.Copy) {
	arrived := func(c store.Copy) bool { return c.Pass >= u.firstPass }
	u.note(func(update *Update) {
		for _, fault := range m.faults {
			if arrived(copies[fault.copy]) {
				update.Faults = append(update.Faults, fault.value)
			}
		}
		for i, c := range copies {
			if m.overruled[i] && arrived(c) && !arrived(copies[len(copies)-1]) {
				update.Older++
			}
		}
	})
}

// count tallies an entry by its digests, which are nil where it doesn't exist.
func (u *updater) count(before, after []byte) {
	u.note(func(update *Update) {
		switch {
		case before == nil && after == nil:
		case before == nil:
			update.New++
		case after == nil:
			update.Deleted++
		case bytes.Equal(before, after):
			update.Unchanged++
		default:
			update.Changed++
		}
	})
}

func measurements(entry *exfor.Entry) []curate.Measurement {
	all := curate.Derive(entry)
	if entry.First().ID == "" {
		for i := range all {
			all[i].Points = nil
			all[i].Excluded = "subentry 001, whose constants and status apply to it, is missing or malformed"
		}
	}
	return all
}

// Snapshot begins to read a database. If another version of x4eval filled it,
// the tables are first derived again from the stored texts.
func Snapshot(ctx context.Context, db *store.DB, progress Progress) (*store.Snapshot, error) {
	snapshot, err := db.Snapshot()
	if err == nil {
		stored, err := snapshot.Derivation()
		if err == nil && stored == derivation {
			return snapshot, nil
		}
		if err := errors.Join(err, snapshot.Close()); err != nil {
			return nil, err
		}
	} else if !errors.Is(err, store.ErrOutdated) {
		return nil, err
	}
	if _, err := Ingest(ctx, db, nil, IngestOptions{Progress: progress}); err != nil {
		return nil, fmt.Errorf("bringing the database up to this version: %w", err)
	}
	return db.Snapshot()
}
