package serve

import (
	"context"
	"fmt"
	"sync"

	"github.com/x4eval/x4eval/evaluate"
	"github.com/x4eval/x4eval/pipeline"
	"github.com/x4eval/x4eval/pipeline/curate"
)

const (
	// mostPaperPoints bounds the paper model, whose memory grows as the square of the points.
	mostPaperPoints = 1000
	mostCachedBytes = 32 << 20
)

// A fitCache keeps recent curves, so that a zoom or a previous curve costs no
// fit. Its keys are made from the data themselves, so it can never be stale.
type fitCache struct {
	mutex  sync.Mutex
	curves map[string][]byte // marshalled, which makes their size known
	order  []string          // oldest first
	bytes  int
}

func newFitCache() *fitCache { return &fitCache{curves: map[string][]byte{}} }

func (c *fitCache) fit(ctx context.Context, selection *curate.Selection, model evaluate.Model) pipeline.Outcome {
	points := 0
	for _, d := range selection.Problem.Datasets {
		points += len(d.Points)
	}
	if model == evaluate.Paper && points > mostPaperPoints {
		return pipeline.NewOutcome(selection, nil, fmt.Errorf("the paper model takes up to %d points here, and these are %d: trim the range, or use the command line", mostPaperPoints, points))
	}
	options := evaluate.Options{Model: model}
	key := pipeline.FitKey(selection.Problem, options)
	c.mutex.Lock()
	packed := c.curves[key]
	c.mutex.Unlock()
	if packed != nil && selection.Refused == nil {
		curve := new(evaluate.Evaluation)
		return pipeline.NewOutcome(selection, curve, curve.UnmarshalBinary(packed))
	}
	outcome := pipeline.Fit(ctx, selection, options)
	if outcome.Err == nil {
		if packed, err := outcome.Result.Curve.MarshalBinary(); err == nil {
			c.keep(key, packed)
		}
	}
	return outcome
}

func (c *fitCache) keep(key string, packed []byte) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.curves[key] != nil {
		return
	}
	c.curves[key], c.order, c.bytes = packed, append(c.order, key), c.bytes+len(packed)
	for c.bytes > mostCachedBytes {
		c.bytes -= len(c.curves[c.order[0]])
		delete(c.curves, c.order[0])
		c.order = c.order[1:]
	}
}
