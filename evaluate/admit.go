package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// A series is the points of one dataset that a fit uses, by rising energy.
type series struct {
	*Dataset
	index  int // in the Problem
	points []indexedPoint
}

type indexedPoint struct {
	Point
	index int // in the Dataset
}

// admit chooses the points that the model can use, and sets the valid range.
// It puts them in one order, so that the caller's order can't change a digit.
func (e *Evaluation) admit(problem Problem) ([]series, error) {
	data := make([]series, len(problem.Datasets))
	e.Datasets = make([]DatasetFit, len(data))
	for d := range data {
		var err error
		if data[d], err = newSeries(&problem.Datasets[d], d); err != nil {
			return nil, err
		}
		e.Datasets[d] = DatasetFit{ID: data[d].ID, Normalisation: 1, Weight: 1}
	}
	slices.SortStableFunc(data, func(a, b series) int {
		return cmp.Or(cmp.Compare(a.Experiment, b.Experiment), cmp.Compare(a.ID, b.ID))
	})

	e.leaveOut(data, "at or below the threshold", func(_ *Dataset, p Point) bool { return p.EnergyMeV <= max(e.ThresholdMeV, 0) })
	where := "above the threshold"
	if end := resonanceEndMeV(problem.Reaction); e.Model == Robust && end > e.ThresholdMeV {
		where, e.ResonanceEndMeV = fmt.Sprintf("above the resonance range, which is taken to end at %g MeV", end), end
		e.note("Evaluated only %s. Above it the curve is an average over any resonances, not pointwise.", where)
		e.leaveOut(data, "in the resonance range", func(_ *Dataset, p Point) bool { return p.EnergyMeV < end })
	}
	if e.Model == Robust {
		e.leaveOutImpossible(data, problem.Reaction)
	}
	energies := positiveEnergies(data)
	if len(energies) < minEnergies {
		return nil, fmt.Errorf("%w: a curve needs positive values at %d distinct energies, and there are %d %s",
			ErrRefused, minEnergies, len(energies), where)
	}
	e.setRange(energies)
	e.leaveOut(data, "as zero or negative, with no uncertainty or beyond the positive ones", func(_ *Dataset, p Point) bool {
		return p.SigmaMb <= 0 && (p.UncMb == 0 || p.EnergyMeV < e.MinMeV || p.EnergyMeV > e.MaxMeV)
	})
	if e.Model == Paper {
		e.leaveOut(data, "as zero or negative, which have no logarithm", func(_ *Dataset, p Point) bool { return p.SigmaMb <= 0 })
	}
	return slices.DeleteFunc(data, func(s series) bool { return len(s.points) == 0 }), nil
}

func newSeries(dataset *Dataset, index int) (series, error) {
	points := make([]indexedPoint, len(dataset.Points))
	for i, p := range dataset.Points {
		sum := p.EnergyMeV + p.EnergyUncMeV + p.SigmaMb + p.UncMb + p.UncCorrMb
		if math.IsNaN(sum) || math.IsInf(sum, 0) || min(p.EnergyUncMeV, p.UncMb, p.UncCorrMb) < 0 {
			return series{}, fmt.Errorf("dataset %s, point %d: a value isn't finite, or an uncertainty is negative: %+v", dataset.ID, i+1, p)
		}
		points[i] = indexedPoint{p, i}
	}
	slices.SortFunc(points, func(a, b indexedPoint) int {
		if a.EnergyMeV != b.EnergyMeV {
			return cmp.Compare(a.EnergyMeV, b.EnergyMeV)
		}
		return cmp.Or(cmp.Compare(a.SigmaMb, b.SigmaMb), cmp.Compare(a.UncMb, b.UncMb),
			cmp.Compare(a.UncCorrMb, b.UncCorrMb), cmp.Compare(a.EnergyUncMeV, b.EnergyUncMeV))
	})
	return series{dataset, index, points}, nil
}

// leaveOutImpossible drops the values that no measurement can give. Most are a
// wrong unit, so a dataset that is impossible for the most part goes whole.
func (e *Evaluation) leaveOutImpossible(data []series, r nuclear.Reaction) {
	limitMb := largestPossible(r)
	wrong := map[*Dataset]bool{}
	for _, s := range data {
		sample, beyond := thinned(s.points, 200), 0
		for _, p := range sample {
			if p.SigmaMb > averageShare(r, p.EnergyMeV)*limitMb(p.EnergyMeV) {
				beyond++
			}
		}
		wrong[s.Dataset] = 2*beyond > len(sample)
	}
	e.leaveOut(data, "as larger than any cross section can be", func(d *Dataset, p Point) bool {
		return wrong[d] || p.SigmaMb > limitMb(p.EnergyMeV)
	})
	e.leaveOut(data, "as smaller than any experiment can detect", func(_ *Dataset, p Point) bool {
		return p.SigmaMb > 0 && p.SigmaMb+p.UncMb < smallestMeasurableMb
	})
}

// leaveOut drops the points that match, and records which and why.
func (e *Evaluation) leaveOut(data []series, why string, matches func(*Dataset, Point) bool) {
	count := 0
	for d := range data {
		fit := &e.Datasets[data[d].index]
		data[d].points = slices.DeleteFunc(data[d].points, func(p indexedPoint) bool {
			if !matches(data[d].Dataset, p.Point) {
				return false
			}
			fit.Unused = append(fit.Unused, p.index)
			count++
			return true
		})
		slices.Sort(fit.Unused)
	}
	if count > 0 {
		e.note("Points left out %s: %d.", why, count)
	}
}

// positiveEnergies gives the distinct energies that have a positive value, in order.
func positiveEnergies(data []series) []float64 {
	var energies []float64
	for _, s := range data {
		for _, p := range s.points {
			if p.SigmaMb > 0 {
				energies = append(energies, p.EnergyMeV)
			}
		}
	}
	slices.Sort(energies)
	return slices.Compact(energies)
}
