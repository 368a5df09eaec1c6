package pipeline

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/export"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/release"
	"github.com/x4eval/x4eval/pipeline/store"
)

// Problems are what a person must hear of a library, on every night that it stands.
type Problems struct {
	Failed  []export.IndexRow
	Refused []export.IndexRow // of the reactions that were named in full
}

// A builder fills a draft, and redoes only what is stale. A reaction is stale
// when the fingerprint of its selection is new. Its tape is shared, so its
// whole material is then written again, with the other curves from the cache.
type builder struct {
	layout Layout
	cache  cache
	last   memory
	draft  *release.Draft // nil in a dry run
	cores  chan struct{}  // one token for each fit under way
}

// A shelved material is one that the builder has finished.
type shelved struct {
	name string
	shelfMemory
	stale []string // titles
	named []bool   // for each row
	err   error
}

// A built library is all the shelves, with their index.
type built struct {
	memory
	rows  []export.IndexRow
	stale []string
}

func (b *builder) build(ctx context.Context, snapshot *store.Snapshot, query Query, progress Progress) (built, error) {
	b.cores = make(chan struct{}, runtime.GOMAXPROCS(0))
	library := built{memory: memory{Shelves: map[string]shelfMemory{}}}
	shelves := Stream(ctx, Materials(ctx, snapshot, query),
		func(s *curate.Selection) string { return fingerprint(s, b.layout) },
		func(m Material, keys []string) shelved { return b.shelve(ctx, m.Selections, keys) })
	for shelf, err := range shelves {
		if err == nil {
			err = shelf.err
		}
		if err != nil {
			return library, err
		}
		library.Shelves[shelf.name] = shelf.shelfMemory
		library.rows, library.stale = append(library.rows, shelf.Rows...), append(library.stale, shelf.stale...)
		for i, row := range shelf.Rows {
			if row.Status == export.Failed {
				library.Failed = append(library.Failed, row)
			} else if row.Status == export.Refused && shelf.named[i] {
				library.Refused = append(library.Refused, row)
			}
		}
		progress.report("evaluating reactions", len(library.rows), 0)
	}
	return library, nil
}

func (b *builder) shelve(ctx context.Context, selections []*curate.Selection, keys []string) shelved {
	shelf := shelved{name: export.MaterialName(selections[0].Reaction), shelfMemory: shelfMemory{Keys: keys}}
	last := b.last.Shelves[shelf.name]
	for i, s := range selections {
		if shelf.named = append(shelf.named, s.Named); !slices.Contains(last.Keys, keys[i]) {
			shelf.stale = append(shelf.stale, export.Title(s.Reaction, s.Yield))
		}
		if b.draft == nil {
			shelf.Rows = append(shelf.Rows, export.IndexRow{Reaction: s.Reaction.String(), Yield: s.Yield})
		}
	}
	switch {
	case b.draft == nil:
	case slices.Equal(keys, last.Keys) && b.draft.Reuse(last.Files):
		shelf.shelfMemory = last
	default:
		shelf.err = b.redo(ctx, &shelf, selections)
	}
	return shelf
}

// redo writes all of a material's files.
func (b *builder) redo(ctx context.Context, shelf *shelved, selections []*curate.Selection) error {
	fits := &fitCache{old: loadCached[map[string][]byte](b.cache, shelf.name), used: map[string][]byte{}}
	items := make([]*Item, len(selections))
	var workers sync.WaitGroup
	for i, s := range selections {
		b.cores <- struct{}{}
		workers.Go(func() {
			defer func() { <-b.cores }()
			if ctx.Err() == nil {
				items[i] = b.layout.Prepare(fits.fit(ctx, s))
			}
		})
	}
	if workers.Wait(); ctx.Err() != nil {
		return ctx.Err()
	}
	if !maps.EqualFunc(fits.old, fits.used, slices.Equal) {
		if err := b.cache.save(shelf.name, fits.used); err != nil {
			return err
		}
	}

	written := b.layout.Shelve(items)
	records, err := release.RecordsFile(shelf.name, recordsOf(written))
	if err != nil {
		return fmt.Errorf("%s: %w", shelf.name, err)
	}
	shelf.Rows = written.Rows
	shelf.Files, err = b.draft.Add(append(written.Files, records)...)
	return err
}

// A fitCache holds one material's encoded evaluations, by the fingerprints of their problems.
type fitCache struct {
	old   map[string][]byte
	mutex sync.Mutex
	used  map[string][]byte
}

// fit is [Fit], unless the same problem was solved before.
func (c *fitCache) fit(ctx context.Context, s *curate.Selection) Outcome {
	if s.Refused != nil {
		return NewOutcome(s, nil, s.Refused)
	}
	key := fingerprint(s.Problem)
	var outcome Outcome
	encoded, known := c.old[key]
	if curve := new(evaluate.Evaluation); known && curve.UnmarshalBinary(encoded) == nil {
		outcome = NewOutcome(s, curve, nil)
	} else {
		outcome = Fit(ctx, s, evaluate.Options{})
		outcome.Try(func(result *export.Result) (err error) {
			encoded, err = result.Curve.MarshalBinary()
			return err
		})
	}
	if outcome.Err == nil {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		c.used[key] = encoded
	}
	return outcome
}

func recordsOf(shelf Shelf) []release.Record {
	records := make([]release.Record, len(shelf.Rows))
	for i, outcome := range shelf.Outcomes {
		record := &records[i]
		record.IndexRow, record.Settings = shelf.Rows[i], outcome.Settings
		for j, d := range outcome.Used {
			fitted := outcome.Problem.Datasets[j]
			used := release.NewDataset(cite(d, fitted.Points))
			used.Traits = release.TraitsOf(fitted)
			record.Used = append(record.Used, used)
		}
		for _, d := range outcome.LeftOut {
			record.LeftOut = append(record.LeftOut, release.NewDataset(cite(d, nil)))
		}
	}
	return records
}
