package evaluate

import (
	"math"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// widening turns the posterior into a band that holds. A Gaussian fitted at the
// most likely weights is too narrow for errors with heavy tails; this factor
// makes independent halves of a reaction's experiments agree as often as they should.
const widening = 1.05

// meanShare gives the part of the drift and shift that the curve's mean allows for.
// Only differences between experiments show such errors. Their common part could
// be told from the curve by the prior alone, which would drag a lone experiment's
// curve away from its points.
func (f *robustFit) meanShare() float64 { return 1 - 0.95/float64(len(f.experiments)) }

// finishRobust makes the last fit, from several starts, and sets the curve. The band allows for all errors in full.
func (e *Evaluation) finishRobust(f *robustFit) error {
	f.sizeErrors(false)
	f.shapeShare = f.meanShare()
	if err := f.observe(); err != nil {
		return err
	}
	peaks := f.search.explore(4)
	if err := f.infer(); err != nil {
		return err
	}
	e.Stop = f.search.stop
	e.diagnoseRobust(f)

	f.shapeShare = 1
	if err := f.solve(0); err != nil {
		return err
	}
	band := gp.NewMatrix(f.posterior.Covariance.Rows, f.posterior.Covariance.Cols)
	copy(band.Data, f.posterior.Covariance.Data)
	f.search.addUncertainty(band)
	e.addRivalPeaks(band, peaks, f.prior.spline)

	size := f.prior.spline.Size()
	c := &splineCurve{Spline: f.prior.spline, Mean: make([]float64, size), Covariance: gp.NewMatrix(size, size)}
	shares := make([]float64, size)
	for i := range size {
		c.Mean[i] = f.level + peaks[0].mean[i]
		for j := range size {
			c.Covariance.Row(i)[j] = widening * widening * band.At(i, j)
		}
		shares[i] = 1 - f.posterior.Covariance.At(i, i)/band.At(i, i)
	}
	if f.addDissent(c) {
		e.note("Experiments contradict each other, and the data hardly tell which is right. The band allows for either.")
	}
	c.setTail(f.prior.shape)
	e.curve, e.HyperShare = c, median(shares)
	return nil
}

// addRivalPeaks records the other maxima, and widens the band by each one's curve, weighted by its chance.
func (e *Evaluation) addRivalPeaks(band gp.Matrix, peaks []peak, spline gp.Spline) {
	best, energies := peaks[0], make([]float64, spline.Size())
	for i := range energies {
		energies[i] = math.Exp(spline.Centre(i))
	}
	for _, rival := range peaks[1:] {
		below, apart := max(best.logPosterior-rival.logPosterior, 0), 0.0
		for h := range rival.h {
			apart += square(rival.h[h] - best.h[h])
		}
		if below > rivalReach || apart < 1 || rival.stop != converged {
			continue
		}
		e.addRival(below, energies, best.mean, rival.mean)
		for i, mean := range best.mean {
			rival.mean[i] -= mean
		}
		band.AddOuter(1/(1+math.Exp(below)), rival.mean)
	}
}
