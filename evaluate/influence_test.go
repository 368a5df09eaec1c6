package evaluate

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// With θ2 near zero the paper's curve is a constant, which is the weighted mean of the data.
func TestInfluencesOnAWeightedMean(t *testing.T) {
	const prior, noiseSD = 1e4, 0.1
	problem := gappedProblem()
	levels := []float64{3, 3.2, 3.7}
	for i, level := range levels {
		problem.Datasets[i].Points = nil
		for _, energy := range []float64{20, 40, 80} {
			sigma := math.Exp(level)
			problem.Datasets[i].Points = append(problem.Datasets[i].Points, Point{EnergyMeV: energy, SigmaMb: sigma, UncMb: sigma * math.Expm1(noiseSD)})
		}
	}
	options := Options{Model: Paper, Theta: []float64{prior, 1e-14}}
	e, err := Fit(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	all, err := Influences(t.Context(), problem, options, e, nil)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range all {
		offset := levels[i] - 3.3
		for name, pair := range map[string][2]float64{
			"shift":               {got.Shift, -offset / 2},
			"shift in sds":        {got.ShiftSDs, -offset / 2 / (noiseSD / 3)},
			"widening":            {got.Widening, math.Log(1.5) / 2},
			"range lost":          {got.RangeLost, 0},
			"mean derivative":     {got.Noise.Mean, -offset / 3 / (noiseSD * noiseSD)},
			"variance derivative": {got.Noise.Variance, 3.0 / 81},
		} {
			if !scalar.EqualWithinRel(pair[0], pair[1], 1e-3) {
				t.Errorf("dataset %d, %s: %g, want %g", i, name, pair[0], pair[1])
			}
		}
	}
}

func TestInfluenceOfTheOnlyDataset(t *testing.T) {
	problem := gappedProblem()
	problem.Datasets = problem.Datasets[:1]
	e, err := Fit(t.Context(), problem, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if all, err := Influences(t.Context(), problem, Options{}, e, nil); err != nil || all[0].Without != nil || all[0].RangeLost != 1 {
		t.Errorf("got %+v, %v", all, err)
	}
	if _, err := Influences(t.Context(), problem, Options{}, e, []float64{500}); !errors.Is(err, ErrRefused) {
		t.Errorf("beyond the data: got %v", err)
	}
}
