package evaluate

import (
	"errors"
	"math"
)

// A Grade sums up how well a curve is known. docs/method.md gives the record of each.
type Grade string

// The grades.
const (
	GradeA Grade = "A" // four or more experiments cover it, and it is known to 7%
	GradeB Grade = "B" // two or more experiments cover it, and it is known to 15%
	GradeC Grade = "C" // known to 30%, often from one experiment
	GradeD Grade = "D" // worse, or from the paper model, whose bands don't hold
)

// summarise counts what informed the fit and grades it.
func (e *Evaluation) summarise(data []series) error {
	spans := map[string]Interval{}
	for _, s := range data {
		e.Points += len(s.points)
		span, seen := spans[s.experiment()]
		if !seen {
			span.FromMeV = math.Inf(1)
		}
		spans[s.experiment()] = Interval{min(span.FromMeV, s.points[0].EnergyMeV), max(span.ToMeV, s.points[len(s.points)-1].EnergyMeV)}
	}
	e.Experiments = len(spans)

	var sds, covering []float64
	for _, v := range e.At(thinned(positiveEnergies(data), 60)) {
		if sum := v.SigmaMb + v.SDLog; math.IsNaN(sum) || math.IsInf(sum, 0) {
			return errors.New("the fit gave a value that isn't finite")
		}
		count := 0.0
		for _, span := range spans {
			if v.EnergyMeV > 0.9*span.FromMeV && 0.9*v.EnergyMeV < span.ToMeV {
				count++
			}
		}
		sds, covering = append(sds, v.SDLog), append(covering, count)
	}
	e.TypicalSD = median(sds)
	e.Grade = e.grade(median(covering))
	if e.Experiments == 1 {
		e.note("It rests on one experiment, which nothing confirms.")
	}
	return nil
}

func (e *Evaluation) grade(covering float64) Grade {
	switch {
	case e.Model == Paper || e.TypicalSD > 0.3:
		return GradeD
	case covering >= 4 && e.TypicalSD <= 0.07:
		return GradeA
	case covering >= 2 && e.TypicalSD <= 0.15:
		return GradeB
	}
	return GradeC
}

// experiment names the dataset's experiment; a dataset that names none is one by itself.
func (d *Dataset) experiment() string {
	if d.Experiment == "" {
		return d.ID
	}
	return d.Experiment
}

// thinned gives at most limit of the values, evenly picked.
func thinned[T any](values []T, limit int) []T {
	if len(values) <= limit {
		return values
	}
	picked := make([]T, limit)
	for i := range picked {
		picked[i] = values[i*(len(values)-1)/(limit-1)]
	}
	return picked
}
