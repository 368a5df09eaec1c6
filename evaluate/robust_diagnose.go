package evaluate

import (
	"math"
	"slices"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// diagnoseRobust records how each dataset sits against the curve.
func (e *Evaluation) diagnoseRobust(f *robustFit) {
	const outlierWeight = 0.25 // Student's weight at about four standard deviations
	var supported []float64
	for _, x := range f.experiments {
		for d, set := range x.sets {
			fit := &e.Datasets[set.index]
			offset, expected, weights := 0.0, 0.0, 0.0
			for i := set.from; i < set.to; i++ {
				o := &x.observations[i]
				// Points on a steep flank or far below the peak say little of the normalisation.
				usual := square(o.relativeCorrelated) + indicator(!x.trusted)*(square(o.sizes[scaleError])+square(o.sizes[driftError]))
				weight := o.weight / (usual + o.variance)
				offset += weight * (x.Target[i] - x.moved(i) - x.Basis[i].Dot(f.posterior.Mean))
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
			if !x.trusted {
				fit.EnergyShift = x.energyShift(set)
				fit.Weight = x.weight(d, f.discord)
			}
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

// energyShift gives the error of a dataset's energies where it shows: weighted by the square of the slope.
func (x *experiment) energyShift(set *measurement) float64 {
	moved, slopes := 0.0, 1e-12
	for i := set.from; i < set.to; i++ {
		slope := x.observations[i].slope
		moved, slopes = moved+slope*x.moved(i), slopes+slope*slope
	}
	return -moved / slopes // the curve's value at E + δ is stated at E
}

// moved gives what the fitted error of its energy adds to an observation's ln σ.
func (x *experiment) moved(i int) float64 {
	if x.trusted {
		return 0
	}
	return gp.Dot(x.Loading.Row(i)[shiftColumn:driftColumn], x.Latent[shiftColumn:])
}
