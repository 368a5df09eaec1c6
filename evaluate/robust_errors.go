package evaluate

import (
	"math"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// An experiment is the datasets of one entry, with the errors that they share:
//
//	ln y = f(E) + scale + scale of the dataset + drift(E) + f′(E)·shift(E) + noise
type experiment struct {
	*gp.Block
	trusted      bool
	sets         []*measurement
	observations []observation // of all its sets, in order
	bumps        gp.Matrix     // the basis of the drift at each observation

	scale, drift, shift tail
}

// A measurement is one dataset within an experiment.
type measurement struct {
	series
	from, to int // its observations
	scale    tail
	scatter  float64 // the factor that its noise variance needs
}

// The columns of an experiment's loadings. The drift's bumps follow, and then,
// where there are several datasets, a scale for each.
const (
	scaleColumn = iota
	shiftColumn
	stackColumn
	driftColumn
)

// A tail makes a Gaussian error heavy-tailed. Student's t is a Gaussian whose
// variance is itself unknown; this is the factor on that variance that the data ask for.
type tail struct{ factor, squares, dof float64 }

// update takes the sum of the squares of the errors, in units of their present
// size, and the number of them that the data determine (MacKay's update).
func (t *tail) update(freedom, squares, dof float64) {
	t.squares, t.dof = squares*t.factor, dof
	t.factor = (freedom + t.squares) / (freedom + dof)
}

const (
	driftLength = 0.5 // in ln E
	mostBumps   = 8
)

// driftBasis spreads Gaussian bumps over the observations, so that the drift has unit variance at each.
func driftBasis(observations []observation) gp.Matrix {
	low, high := math.Inf(1), 0.0
	for i := range observations {
		low, high = min(low, observations[i].energyMeV), max(high, observations[i].energyMeV)
	}
	span, length := math.Log(high/low), tune("driftlen", driftLength)
	length = max(length, span/(mostBumps-1))
	count := min(int(math.Ceil(span/length-0.02))+1, mostBumps)
	bumps := gp.NewMatrix(len(observations), count)
	for i := range observations {
		at := (math.Log(observations[i].energyMeV/low)-span/2)/length + float64(count-1)/2
		row := bumps.Row(i)
		for j := range row {
			row[j] = math.Exp(-square(at - float64(j)))
		}
		norm := math.Sqrt(gp.Dot(row, row))
		for j := range row {
			row[j] /= norm
		}
	}
	return bumps
}

func (x *experiment) columns() int {
	switch {
	case x.trusted:
		return 1
	case len(x.sets) == 1:
		return driftColumn + x.bumps.Cols
	}
	return driftColumn + x.bumps.Cols + len(x.sets)
}

// load sets the block's targets, noise and shared errors from the present fit.
// discord multiplies the variance of all that the authors didn't recognise.
func (x *experiment) load(level, discord float64) {
	for d, set := range x.sets {
		for i := set.from; i < set.to; i++ {
			o, row := &x.observations[i], x.Loading.Row(i)
			logSigma, absolute := o.linearise()
			x.Target[i] = logSigma - level
			if x.trusted {
				row[scaleColumn] = o.relativeCorrelated
				o.variance = max(square(o.relativeUnc)+square(absolute), 1e-8)
				x.Precision[i] = 1 / o.variance
				continue
			}
			size := &o.sizes
			row[scaleColumn] = math.Sqrt(x.scale.factor * (square(tune("corr", 1)*o.relativeCorrelated) + discord*square(size[scaleError])))
			moved := o.slope * math.Sqrt(discord*x.shift.factor)
			row[shiftColumn], row[stackColumn] = moved*size[shiftError], moved*size[stackError]*o.traits[degraded]
			drift := size[driftError] * math.Sqrt(discord*x.drift.factor)
			for j, bump := range x.bumps.Row(i) {
				row[driftColumn+j] = drift * bump
			}
			if len(x.sets) > 1 {
				row[driftColumn+x.bumps.Cols+d] = size[datasetError] * math.Sqrt(set.scale.factor)
			}
			stated, floor, energy := o.noiseParts(absolute)
			o.variance = stated + floor + energy + square(o.fluctuation) + 1e-6
			x.Precision[i] = o.weight / (set.scatter * o.variance)
		}
	}
}

// noiseParts gives the variances of an observation's noise that the laws set.
func (o *observation) noiseParts(absolute float64) (stated, floor, energy float64) {
	stated = square(o.sizes[statedFactor]) * (square(o.relativeUnc) + square(absolute))
	return stated, square(o.sizes[noiseFloor]), square(o.slope) * (square(o.sizes[energyNoise]) + square(tune("spread", 0.1)*o.energySpread))
}

// reweigh updates the heavy tails from the block's posterior. It gives the
// squares and the degrees of freedom of the shared errors, for the discord.
func (x *experiment) reweigh(level float64) (squares, dof float64) {
	for i := range x.observations {
		x.observations[i].fitted = level + x.Target[i] - x.Residual[i]
	}
	if x.trusted {
		return 0, 0
	}
	update := func(t *tail, freedom float64, from, to int) (squares, dof float64) {
		for j := from; j < to; j++ {
			squares, dof = squares+square(x.Latent[j]), dof+1-x.LatentVariance[j]
		}
		t.update(freedom, squares, dof)
		return t.squares / t.factor, dof
	}
	bumpsEnd := driftColumn + x.bumps.Cols
	s1, d1 := update(&x.scale, tune("nuscale", 3), scaleColumn, shiftColumn)
	s2, d2 := update(&x.shift, tune("nushift", 3), shiftColumn, driftColumn)
	s3, d3 := update(&x.drift, tune("nudrift", 4), driftColumn, bumpsEnd)
	if tie := tune("tie", 0); tie > 0 {
		all, n := x.scale.squares+x.shift.squares+x.drift.squares, d1+d2+d3
		pool := func(t *tail, freedom float64) float64 {
			t.factor = (freedom + t.squares + tie*(all-t.squares)) / (freedom + t.dof + tie*(n-t.dof))
			return t.squares / t.factor
		}
		s1, s2, s3 = pool(&x.scale, tune("nuscale", 3)), pool(&x.shift, tune("nushift", 3)), pool(&x.drift, tune("nudrift", 4))
	}
	for d, set := range x.sets {
		if len(x.sets) > 1 {
			update(&set.scale, tune("nuset", 1.5), bumpsEnd+d, bumpsEnd+d+1)
		}
		x.reweighNoise(set)
	}
	return s1 + s2 + s3, d1 + d2 + d3
}

func (x *experiment) reweighNoise(set *measurement) {
	pointFreedom, scatterFreedom := tune("nupoint", 4), tune("nuscatter", 4)
	squares, dof := scatterFreedom, scatterFreedom
	for i := set.from; i < set.to; i++ {
		o := &x.observations[i]
		misfit, free := square(x.Residual[i])/o.variance, max(1-x.Precision[i]*x.FitVariance[i], 0)
		o.weight = (pointFreedom + free) / (pointFreedom + misfit/set.scatter)
		squares, dof = squares+o.weight*misfit, dof+free
	}
	set.scatter = squares / dof
}
