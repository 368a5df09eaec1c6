package evaluate

import (
	"math"
	"slices"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// diagnoseRobust records how each dataset sits against the curve.
func (e *Evaluation) diagnoseRobust(f *robustFit) {
	const outlierWeight = 0.25 // Student's weight at about four standard deviations
	for _, x := range f.experiments {
		for d, set := range x.sets {
			fit := &e.Datasets[set.index]
			offset, expected, weights := 0.0, 0.0, 0.0
			for i := set.from; i < set.to; i++ {
				o := &x.observations[i]
				moved := 0.0
				if !x.trusted {
					moved = gp.Dot(x.Loading.Row(i)[shiftColumn:driftColumn], x.Latent[shiftColumn:])
				}
				// Points on a steep flank or far below the peak say little of the normalisation.
				usual := square(o.relativeCorrelated) + indicator(!x.trusted)*(square(o.sizes[scaleError])+square(o.sizes[driftError]))
				weight := o.weight / (usual + o.variance)
				offset += weight * (x.Target[i] - moved - x.Basis[i].Dot(f.posterior.Mean))
				expected += weight * (usual + o.variance/float64(set.to-set.from))
				weights += weight
				if o.weight < outlierWeight {
					for _, p := range o.members {
						fit.Outliers = append(fit.Outliers, p.index)
					}
				}
			}
			slices.Sort(fit.Outliers)
			fit.Normalisation, fit.Pull = math.Exp(offset/weights), offset/math.Sqrt(expected*weights)
			if !x.trusted {
				middle := &x.observations[(set.from+set.to)/2]
				// The curve at E + δ is measured at E, so the stated energies are off by −δ.
				fit.EnergyShift = -math.Sqrt(f.discord*x.shift.factor) *
					(middle.sizes[shiftError]*x.Latent[shiftColumn] + middle.sizes[stackError]*middle.traits[degraded]*x.Latent[stackColumn])
				fit.Weight = x.weight(d, f.discord)
			}
		}
	}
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
	return min(1, (scale+drift+own)/(scale*x.scale.factor+drift*x.drift.factor+own*set.scale.factor))
}

// finishRobust makes the last fit, from several starts, and sets the curve.
func (e *Evaluation) finishRobust(f *robustFit) error {
	f.sizeErrors(false)
	if !f.observe() {
		return errSingular
	}
	peaks := f.search.explore(int(tune("explore", 4)))
	if math.IsInf(f.search.logPosterior, 0) {
		return errSingular
	}
	e.Stop = f.search.stop
	f.infer()

	size := f.prior.spline.Size()
	band := gp.NewMatrix(f.posterior.Covariance.Rows, f.posterior.Covariance.Cols)
	copy(band.Data, f.posterior.Covariance.Data)
	f.search.addUncertainty(band)
	energies := make([]float64, size)
	for i := range energies {
		energies[i] = math.Exp(f.prior.spline.Centre(i))
	}
	for _, rival := range peaks[1:] {
		below, apart := max(peaks[0].logPosterior-rival.logPosterior, 0), 0.0
		for h := range rival.h {
			apart += square(rival.h[h] - peaks[0].h[h])
		}
		if below > rivalReach || apart < 1 || rival.stop != "converged" {
			continue
		}
		e.addRival(below, energies, peaks[0].mean, rival.mean)
		for i, best := range peaks[0].mean {
			rival.mean[i] -= best
		}
		band.AddOuter(1/(1+math.Exp(below)), rival.mean)
	}

	c := &splineCurve{Spline: f.prior.spline, Mean: make([]float64, size), Covariance: gp.NewMatrix(size, size)}
	shares := make([]float64, size)
	for i := range size {
		c.Mean[i] = f.level + f.posterior.Mean[i]
		for j := range size {
			c.Covariance.Row(i)[j] = square(tune("widen", 1)) * band.At(i, j)
		}
		shares[i] = 1 - f.posterior.Covariance.At(i, i)/band.At(i, i)
	}
	c.setTail(f.prior.shape)
	e.curve, e.HyperShare = c, median(shares)
	return nil
}

func (f *robustFit) responder(datasets int) responder {
	return func(energyMeV float64) []Sensitivity {
		basis, _ := f.prior.spline.At(math.Log(energyMeV))
		withCoefficients := make([]float64, len(f.posterior.Mean))
		for i := range withCoefficients {
			withCoefficients[i] = basis.Dot(f.posterior.Covariance.Row(i))
		}
		sensitivities := make([]Sensitivity, datasets)
		for _, x := range f.experiments {
			gain := x.Gain(withCoefficients)
			for _, set := range x.sets {
				for i := set.from; i < set.to; i++ {
					sensitivities[set.index].Mean -= gain[i] * x.Precision[i] * x.Residual[i]
					sensitivities[set.index].Variance += square(gain[i])
				}
			}
		}
		return sensitivities
	}
}
