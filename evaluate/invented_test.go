package evaluate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/x4eval/x4eval/exfor/nuclear"
)

// All data in these tests are invented, from the curve below.

const inventedThresholdMeV = 8

// truthMb rises from the threshold to a peak near 20 MeV and falls to a tail.
func truthMb(energyMeV float64) float64 {
	above := energyMeV - inventedThresholdMeV
	return 400 * square(-math.Expm1(-above/5)) * (1/(1+math.Pow(above/18, 4)) + 0.1/math.Sqrt(1+above/40))
}

func inventedProblem(datasets ...Dataset) Problem {
	return Problem{
		Reaction: nuclear.Reaction{Target: nuclear.Nuclide{Z: 29, A: 63}, Projectile: nuclear.Proton,
			Channel: nuclear.Production, Product: nuclear.Nuclide{Z: 30, A: 62}},
		ThresholdMeV: inventedThresholdMeV,
		Datasets:     datasets,
	}
}

// flaws are what is wrong with an invented experiment, as logarithms.
type flaws struct{ scale, tilt, shift, noise float64 }

// measure draws points between two energies. They state 8%, whatever their flaws.
func measure(rng *rand.Rand, id string, points int, fromMeV, toMeV float64, f flaws) Dataset {
	d := Dataset{ID: id, Experiment: id, Year: 2000}
	for i := range points {
		along := (float64(i) + rng.Float64()) / float64(points)
		energy := fromMeV * math.Pow(toMeV/fromMeV, along)
		sigma := truthMb(energy*math.Exp(f.shift)) * math.Exp(f.scale+f.tilt*(2*along-1)+f.noise*rng.NormFloat64())
		d.Points = append(d.Points, Point{EnergyMeV: energy, SigmaMb: sigma, UncMb: 0.08 * sigma})
	}
	return d
}

// ordinary draws experiments with errors of the size that real ones have.
func ordinary(rng *rand.Rand, count int) []Dataset {
	datasets := make([]Dataset, count)
	for k := range datasets {
		f := flaws{0.1 * rng.NormFloat64(), 0.07 * rng.NormFloat64(), 0.015 * rng.NormFloat64(), 0.04}
		datasets[k] = measure(rng, fmt.Sprintf("Z%04d", k), 8+rng.IntN(12), 10+3*rng.Float64(), 45+30*rng.Float64(), f)
	}
	return datasets
}

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func mustFit(t testing.TB, problem Problem, options Options) *Evaluation {
	t.Helper()
	e, err := Fit(t.Context(), problem, options)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// probesMeV lie inside the range of all ordinary experiments.
var probesMeV = []float64{15, 18, 22, 27, 33, 40}

// furthest gives the largest |ln(a/b)| at the probes.
func furthest(a, b func(energyMeV float64) float64) float64 {
	worst := 0.0
	for _, energy := range probesMeV {
		worst = max(worst, math.Abs(math.Log(a(energy)/b(energy))))
	}
	return worst
}
