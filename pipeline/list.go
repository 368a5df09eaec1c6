package pipeline

import (
	"context"
	"math"

	"github.com/x4eval/x4eval/exfor/nuclear"
	"github.com/x4eval/x4eval/pipeline/curate"
	"github.com/x4eval/x4eval/pipeline/store"
)

// An Extent is how much data a selection uses.
type Extent struct {
	Reaction            nuclear.Reaction
	Yield               nuclear.Yield
	Experiments, Points int
	MinMeV, MaxMeV      float64
	Latest              int // year of publication
}

// ExtentOf counts the data of a selection.
func ExtentOf(s *curate.Selection) Extent {
	e := Extent{Reaction: s.Reaction, Yield: s.Yield, MinMeV: math.Inf(1)}
	experiments := map[string]bool{}
	for _, d := range s.Problem.Datasets {
		experiments[d.Experiment], e.Points, e.Latest = true, e.Points+len(d.Points), max(e.Latest, d.Year)
		for _, p := range d.Points {
			e.MinMeV, e.MaxMeV = min(e.MinMeV, p.EnergyMeV), max(e.MaxMeV, p.EnergyMeV)
		}
	}
	e.Experiments = len(experiments)
	return e
}

// List gives the extent of each selection that has data, and the refusal of each name that has none.
func List(ctx context.Context, snap *store.Snapshot, q Query) (extents []Extent, missing []*curate.Selection, err error) {
	for material, err := range Materials(ctx, snap, q) {
		if err != nil {
			return nil, nil, err
		}
		for _, s := range material.Selections {
			if len(s.Used) == 0 {
				missing = append(missing, s)
			} else {
				extents = append(extents, ExtentOf(s))
			}
		}
	}
	return extents, missing, nil
}
