package pipeline

import (
	"context"
	"fmt"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/store"
)

// SelectOne gives the selection of a query that names one reaction in full.
func SelectOne(ctx context.Context, snapshot *store.Snapshot, query Query) (*curate.Selection, error) {
	selections, err := Select(ctx, snapshot, query)
	if err != nil {
		return nil, err
	}
	if len(selections) != 1 {
		return nil, fmt.Errorf("%v names %d evaluations, and not one", query.Patterns, len(selections))
	}
	return selections[0], nil
}

func fitOne(ctx context.Context, snapshot *store.Snapshot, query Query, options evaluate.Options) (Outcome, error) {
	selection, err := SelectOne(ctx, snapshot, query)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Fit(ctx, selection, options)
	return outcome, outcome.Err
}
