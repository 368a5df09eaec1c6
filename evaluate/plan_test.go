package evaluate

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// If only the scale is unknown, with variance v, then n points leave 1/(1/v + 1/(shared + own/n)).
func TestPlanMatchesClosedForm(t *testing.T) {
	plan, err := PlanFor(Design{Points: 4, Unc: 0.05, UncCorr: 0.03}, fromFormula(flatSigma, oneScale))
	if err != nil {
		t.Fatal(err)
	}
	for n, got := range plan.Forecasts[0].MeanSD {
		if want := math.Pow(1/0.09+1/(0.0009+0.0016/float64(n)), -0.5); !scalar.EqualWithinRel(got, want, 1e-9) {
			t.Errorf("after %d points: %g, want %g", n, got, want)
		}
	}
}

// uncertainNear gives a curve that is well known, except around the energies.
func uncertainNear(energiesMeV ...float64) *Evaluation {
	return fromFormula(flatSigma, func(a, b float64) float64 {
		s := 1e-4
		for _, centre := range energiesMeV {
			s += 0.1 * math.Exp(-50*(math.Pow(math.Log(a/centre), 2)+math.Pow(math.Log(b/centre), 2)))
		}
		return s
	})
}

func TestPlanGoesWhereTheUncertaintyIs(t *testing.T) {
	beams := []float64{3, 12, 20, 30, 45, 70, 95}
	for _, c := range []struct {
		name   string
		design Design
		curves []*Evaluation
		want   []float64
	}{
		{"one curve", Design{Points: 2}, []*Evaluation{uncertainNear(20, 70)}, []float64{20, 70}},
		{"a goal", Design{Points: 1, GoalMinMeV: 50, GoalMaxMeV: 90}, []*Evaluation{uncertainNear(20, 70)}, []float64{70}},
		{"together", Design{Points: 2}, []*Evaluation{uncertainNear(20), uncertainNear(45)}, []float64{20, 45}},
	} {
		c.design.BeamsMeV, c.design.Unc = beams, 0.05
		plan, err := PlanFor(c.design, c.curves...)
		if err != nil || !slices.Equal(distinct(plan.EnergiesMeV), c.want) {
			t.Errorf("%s: %v, %v; want %v", c.name, plan.EnergiesMeV, err, c.want)
		}
	}
}

// All the uncertainty lies at one energy, where every point would go if it could.
func TestPlanKeepsPointsApart(t *testing.T) {
	for _, points := range []int{2, 5, 40, mostPlannedPoints} {
		plan, err := PlanFor(Design{Points: points, MinMeV: 15, MaxMeV: 60, Unc: 0.3}, uncertainNear(30))
		if err != nil {
			t.Fatal(err)
		}
		energies := distinct(plan.EnergiesMeV)
		if len(energies) != points || energies[0] < 15 || energies[points-1] > 60 {
			t.Fatalf("%d points from 15 to 60 MeV: %v", points, plan.EnergiesMeV)
		}
		for i := 1; i < points && points <= 5; i++ {
			if energies[i] < 1.09*energies[i-1] {
				t.Errorf("%g and %g MeV are one point twice", energies[i-1], energies[i])
			}
		}
	}
}

func TestPlanAimsAtTheEnergiesOnOffer(t *testing.T) {
	curve := uncertainNear(20, 70)
	for _, c := range []struct {
		design    Design
		low, high float64
	}{
		{Design{}, curve.MinMeV, curve.MaxMeV},
		{Design{MinMeV: 15, MaxMeV: 60}, 15, 60},
		{Design{BeamsMeV: []float64{45, 1, 30}}, curve.MinMeV, 45},
		{Design{BeamsMeV: []float64{30}}, curve.MinMeV, curve.MaxMeV},
		{Design{MinMeV: 15, MaxMeV: 60, GoalMinMeV: 50, GoalMaxMeV: 90}, 50, 90},
	} {
		goal := c.design.goal(curve)
		if !scalar.EqualWithinRel(goal[0], c.low, 1e-9) || !scalar.EqualWithinRel(goal[len(goal)-1], c.high, 1e-9) {
			t.Errorf("%+v aims at %g to %g MeV", c.design, goal[0], goal[len(goal)-1])
		}
	}
}

// The best single point lies in the middle, and is in no best pair.
func TestPlanFindsTheBestPair(t *testing.T) {
	curve := fromFormula(flatSigma, func(a, b float64) float64 { return 0.1 * math.Exp(-math.Pow(math.Log(a/b), 2)) })
	beams := []float64{10, 13, 18, 24, 32, 42, 56, 75, 100}
	left := func(offered ...float64) float64 {
		plan, err := PlanFor(Design{Points: 2, BeamsMeV: offered, Unc: 0.05, GoalMinMeV: 10, GoalMaxMeV: 100}, curve)
		if err != nil {
			t.Fatal(err)
		}
		return plan.Forecasts[0].MeanSD[2]
	}
	planned := left(beams...)
	for i, a := range beams {
		for _, b := range beams[:i] {
			if other := left(a, b); other < planned*(1-1e-9) {
				t.Errorf("%g and %g MeV leave %g, and the plan %g", b, a, other, planned)
			}
		}
	}
}

// gappedProblem has three invented experiments, and no data from 60 to 300 MeV.
func gappedProblem() Problem {
	p := Problem{ThresholdMeV: 10, Reaction: nuclear.Reaction{
		Target: nuclear.Nuclide{Z: 28}, Projectile: nuclear.Proton, Channel: nuclear.Production, Product: nuclear.Nuclide{Z: 27, A: 58},
	}}
	for i, energies := range [][]float64{{25, 30, 36, 44, 52, 60}, {28, 40, 55, 300, 900}, {320, 450, 700, 1000}} {
		d := Dataset{ID: fmt.Sprint("Z000", i), Experiment: fmt.Sprint("Z", i), Year: 2000}
		for j, energy := range energies {
			sigma := 80 * math.Pow(energy/40, -0.5) * (1 - 15/energy) * (1 + 0.06*float64(i-1) + 0.03*math.Sin(float64(7*j+i)))
			d.Points = append(d.Points, Point{EnergyMeV: energy, SigmaMb: sigma, UncMb: 0.1 * sigma})
		}
		p.Datasets = append(p.Datasets, d)
	}
	return p
}

func TestPlanForecastsARefit(t *testing.T) {
	design := Design{Points: 4, Unc: 0.04, UncCorr: 0.025}
	for _, c := range []struct {
		name      string
		options   Options
		tolerance float64 // of sd_log; a refit moves the hyperparameters, which a forecast holds
	}{
		{"paper, fixed θ", Options{Model: Paper, Theta: []float64{9, 3}}, 1e-6},
		{"robust", Options{}, 0.2},
	} {
		problem := gappedProblem()
		before, err := Fit(t.Context(), problem, c.options)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := PlanFor(design, before)
		if err != nil {
			t.Fatal(err)
		}
		planned := Dataset{ID: "planned", Experiment: "planned", Trusted: true}
		for _, energy := range plan.EnergiesMeV {
			sigma := before.SigmaMb(energy)
			planned.Points = append(planned.Points, Point{EnergyMeV: energy, SigmaMb: sigma, UncMb: design.Unc * sigma, UncCorrMb: design.UncCorr * sigma})
		}
		problem.Datasets = append(problem.Datasets, planned)
		after, err := Fit(t.Context(), problem, c.options)
		if err != nil {
			t.Fatal(err)
		}
		forecast, worst := plan.Forecasts[0], 0.0
		for i, v := range after.At(forecast.GoalMeV) {
			worst = max(worst, math.Abs(forecast.SDAfter[i]/v.SDLog-1))
		}
		t.Logf("%s: the plan cuts %.0f%%, and is off by at most %.2g", c.name, 100*forecast.Cut(design.Points), worst)
		if worst > c.tolerance || forecast.Cut(design.Points) < 0.3 {
			t.Errorf("%s: want a cut of 30%% or more, forecast to within %g", c.name, c.tolerance)
		}
	}
}

func TestPlanRejectsBadDesigns(t *testing.T) {
	for _, d := range []Design{
		{Points: 0, Unc: 0.05}, {Points: 101, Unc: 0.05}, {Points: 2, Unc: 0.05, BeamsMeV: []float64{30, 30}},
		{Points: 1}, {Points: 1, Unc: 0.05, UncCorr: 0.05}, {Points: 1, Unc: math.NaN()},
		{Points: 1, Unc: 0.05, GoalMinMeV: 1, GoalMaxMeV: 4}, {Points: 9, Unc: 0.05, MinMeV: 30, MaxMeV: 30.02},
	} {
		if _, err := PlanFor(d, fromFormula(flatSigma, oneScale)); err == nil {
			t.Errorf("%+v was accepted", d)
		}
	}
}
