package evaluate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// diagnoseRobust records how each dataset sits against the curve.
func (e *Evaluation) diagnoseRobust(f *robustFit) {
	const outlierWeight = 0.25 // Student's weight at about 3.4 standard deviations
	var supported []float64
	for _, x := range f.experiments {
		residuals := make([]float64, len(x.observations))
		for i, basis := range x.Basis {
			residuals[i] = x.Target[i] - basis.Dot(f.posterior.Mean)
		}
		for d, set := range x.sets {
			fit := &e.Datasets[set.index]
			if !x.trusted {
				fit.EnergyShift, fit.Weight = x.energyShift(set, residuals), x.weight(d, f.discord)
			}
			offset, expected, weights := 0.0, 0.0, 0.0
			for i := set.from; i < set.to; i++ {
				o := &x.observations[i]
				// Points on a steep flank or far below the peak say little of the normalisation.
				usual := square(o.relativeCorrelated) + indicator(!x.trusted)*(square(o.sizes[scaleError])+square(o.sizes[driftError]))
				weight := o.weight / (usual + o.variance)
				offset += weight * (residuals[i] + o.slope*fit.EnergyShift)
				expected += weight * (usual + o.variance/float64(set.to-set.from))
				weights += weight
				if o.weight >= outlierWeight {
					supported = append(supported, o.members[0].EnergyMeV, o.members[len(o.members)-1].EnergyMeV)
					continue
				}
				for _, p := range o.members {
					fit.Outliers = append(fit.Outliers, p.index)
				}
			}
			slices.Sort(fit.Outliers)
			fit.Normalisation, fit.Pull = math.Exp(offset/weights), offset/math.Sqrt(expected*weights)
		}
	}
	slices.Sort(supported)
	e.findGaps(supported)
	if f.averaged > 0 {
		e.note("Dense points averaged in sigma over narrow bins: %d. The curve is an average over any finer structure.", f.averaged)
	}
}

// weight gives the variance that a dataset's level would ordinarily have, over the variance that the fit gave it.
func (x *experiment) weight(d int, discord float64) float64 {
	set := x.sets[d]
	o := &x.observations[(set.from+set.to)/2]
	scale, drift := square(o.relativeCorrelated)+discord*square(o.sizes[scaleError]), discord*square(o.sizes[driftError])
	own := indicator(len(x.sets) > 1) * square(o.sizes[datasetError])
	return min(1, (scale+drift+own)/((scale+drift)*x.factor+own*set.factor))
}

// energyShift gives the error of a dataset's energies that best explains its
// distance from the curve, beside a free normalisation. The fit's own term for it
// would understate it, since the drift takes a share. Residuals are by observation.
func (x *experiment) energyShift(set *measurement, residuals []float64) float64 {
	const usualShift = 0.03 // keeps a dataset of one slope from giving any answer
	var slopes, weights []float64
	for i := set.from; i < set.to; i++ {
		o := &x.observations[i]
		slopes, weights = append(slopes, o.slope), append(weights, o.weight/o.variance)
	}
	centre, moved, information := stat.Mean(slopes, weights), 0.0, 1/square(usualShift)
	for i, slope := range slopes {
		moved += weights[i] * (slope - centre) * residuals[set.from+i]
		information += weights[i] * square(slope-centre)
	}
	return -moved / information // the curve's value at E + δ is stated at E
}
