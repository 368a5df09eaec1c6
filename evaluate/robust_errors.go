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
	slopes       []gp.Basis    // the derivative of the curve's basis at each observation
	bumps        gp.Matrix     // the basis of the drift there
	factor       float64       // on the variance of its shared errors: large for a bad experiment
	freedom      float64       // of those errors
}

// A measurement is one dataset within an experiment.
type measurement struct {
	series
	from, to int     // its observations
	factor   float64 // on the variance of its own scale
	scatter  float64 // on the variance of its noise
}

// The columns of an experiment's loadings. The drift's bumps follow, and then,
// where there are several datasets, a scale for each.
const (
	scaleColumn = iota
	shiftColumn
	stackColumn
	driftColumn
)

// Errors follow Student's t: a Gaussian whose variance is itself unknown. These
// are its degrees of freedom; the fewer, the more readily the fit discounts.
const (
	experimentFreedom = 1.5
	aloneFreedom      = 20
	datasetFreedom    = 1.5
	pointFreedom      = 2.5
	scatterFreedom    = 16
	discordFreedom    = 12
)

// setFreedoms gives light tails to an experiment whose energies no other has
// measured. Only the prior's idea of a shape could speak against it.
func setFreedoms(experiments []*experiment) {
	const near = 0.1 // in ln E
	lows, highs := make([]float64, len(experiments)), make([]float64, len(experiments))
	for k, x := range experiments {
		lows[k], highs[k] = x.span()
	}
	for k, x := range experiments {
		x.freedom = aloneFreedom
		for other := range experiments {
			if other != k && lows[other] < highs[k]+near && highs[other] > lows[k]-near {
				x.freedom = experimentFreedom
				break
			}
		}
	}
}

// rescale gives the factor on a variance that the data ask for (MacKay's update),
// from the sum of squares of the errors in units of their usual size and the
// number of them that the data determine.
func rescale(freedom, squares, determined float64) float64 {
	return (freedom + squares) / (freedom + determined)
}

const (
	driftLength = 0.4 // in ln E
	mostBumps   = 8
)

// driftBasis spreads Gaussian bumps over the observations, so that the drift has unit variance at each.
func (x *experiment) driftBasis() gp.Matrix {
	low, high := x.span()
	span := high - low
	length := max(driftLength, span/(mostBumps-1))
	count := min(int(math.Ceil(span/length-0.02))+1, mostBumps)
	bumps := gp.NewMatrix(len(x.observations), count)
	for i := range x.observations {
		at := (x.observations[i].logEnergy-low-span/2)/length + float64(count-1)/2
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

// span gives the lowest and highest ln E.
func (x *experiment) span() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for i := range x.observations {
		low, high = min(low, x.observations[i].logEnergy), max(high, x.observations[i].logEnergy)
	}
	return low, high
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
func (x *experiment) load(f *robustFit) {
	shape := f.shapeShare * math.Sqrt(f.discord*x.factor)
	for d, set := range x.sets {
		for i := set.from; i < set.to; i++ {
			o, row := &x.observations[i], x.Loading.Row(i)
			logSigma, absolute := o.linearise()
			x.Target[i] = logSigma - f.level
			if x.trusted {
				row[scaleColumn] = o.relativeCorrelated
				o.variance = max(square(o.relativeUnc)+square(absolute), 1e-8)
				x.Precision[i] = 1 / o.variance
				continue
			}
			size := &o.sizes
			row[scaleColumn] = math.Sqrt(x.factor * (square(o.relativeCorrelated) + f.discord*square(size[scaleError])))
			row[shiftColumn], row[stackColumn] = shape*o.slope*size[shiftError], shape*o.slope*size[stackError]*o.traits[degraded]
			for j, bump := range x.bumps.Row(i) {
				row[driftColumn+j] = shape * size[driftError] * bump
			}
			if len(x.sets) > 1 {
				row[driftColumn+x.bumps.Cols+d] = size[datasetError] * math.Sqrt(set.factor)
			}
			stated, floor, energy := o.noiseParts(absolute)
			o.variance = stated + floor + energy + square(o.slope*o.energySpread) + square(o.fluctuation)
			x.Precision[i] = o.weight / (set.scatter * o.variance)
		}
	}
}

// noiseParts gives the variances of an observation's noise that the laws set.
func (o *observation) noiseParts(absolute float64) (stated, floor, energy float64) {
	stated = square(o.sizes[statedFactor]) * (square(o.relativeUnc) + square(absolute))
	return stated, square(o.sizes[noiseFloor]), square(o.slope * o.sizes[energyNoise])
}

// reweigh updates the heavy tails from the block's posterior. For the discord
// it gives the squares of the shared errors and how many the data determine.
func (x *experiment) reweigh(level float64) (squares, determined float64) {
	for i := range x.observations {
		x.observations[i].fitted = level + x.Target[i] - x.Residual[i]
	}
	if x.trusted {
		return 0, 0
	}
	shared := driftColumn + x.bumps.Cols
	for j := range shared {
		squares, determined = squares+x.factor*square(x.Latent[j]), determined+1-x.LatentVariance[j]
	}
	x.factor = rescale(x.freedom, squares, determined)
	for d, set := range x.sets {
		if len(x.sets) > 1 {
			set.factor = rescale(datasetFreedom, set.factor*square(x.Latent[shared+d]), 1-x.LatentVariance[shared+d])
		}
		x.reweighNoise(set)
	}
	return squares / x.factor, determined
}

func (x *experiment) reweighNoise(set *measurement) {
	squares, determined := 0.0, 0.0
	for i := set.from; i < set.to; i++ {
		o := &x.observations[i]
		misfit, free := square(x.Residual[i])/o.variance, max(1-x.Precision[i]*x.FitVariance[i], 0)
		o.weight = 1 / rescale(pointFreedom, misfit/set.scatter, free)
		squares, determined = squares+o.weight*misfit, determined+free
	}
	set.scatter = rescale(scatterFreedom, squares, determined)
}
