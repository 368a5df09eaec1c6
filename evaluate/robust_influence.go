package evaluate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// sensitivities takes the mean's from the fit that gave the mean, and the variance's from the one that gave the band.
func (f *robustFit) sensitivities(energiesMeV []float64, datasets int) ([][]Sensitivity, error) {
	var all [2][][]Sensitivity
	for k, share := range []float64{f.meanShare(), 1} {
		f.shapeShare = share
		if err := f.solve(0); err != nil {
			return nil, err
		}
		for _, energy := range energiesMeV {
			all[k] = append(all[k], f.sensitivitiesAt(energy, datasets))
		}
	}
	for i, row := range all[0] {
		for d := range row {
			row[d].Variance = widening * widening * all[1][i][d].Variance
		}
	}
	return all[0], nil
}

func (f *robustFit) sensitivitiesAt(energyMeV float64, datasets int) []Sensitivity {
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

// estimateWithout gives e as it would be without each dataset, by index, if the
// hyperparameters and the other datasets' weights stayed. That takes one solve
// of the coefficients for each, and touches no other experiment's points.
func (f *robustFit) estimateWithout(e *Evaluation) (map[int]*Evaluation, error) {
	f.shapeShare = f.meanShare()
	if err := f.solve(0); err != nil {
		return nil, err
	}
	size := len(f.info.B)
	total, own := gp.NewInformation(size), gp.NewInformation(size)
	for _, x := range f.experiments {
		x.AddTo(total, f.scratch)
	}
	all, without := map[int]*Evaluation{}, gp.NewPosterior(size)
	for _, x := range f.experiments {
		own.Clear()
		x.AddTo(own, f.scratch)
		for _, set := range x.sets {
			floats.SubTo(f.info.P.Data, total.P.Data, own.P.Data)
			floats.SubTo(f.info.B, total.B, own.B)
			clear(x.Precision[set.from:set.to])
			x.AddTo(f.info, f.scratch)
			x.load(f)
			if !f.search.smoother.Observe(f.info) || math.IsInf(f.search.try(f.search.h), 0) {
				return nil, errSingular
			}
			f.search.smoother.PosteriorTo(without)
			all[set.index] = e.moved(f.posterior, without)
		}
	}
	return all, nil
}

// moved gives a copy of a robust evaluation that has changed as its coefficients' posterior did.
func (e *Evaluation) moved(from, to gp.Posterior) *Evaluation {
	moved, c := *e, *e.curve.(*splineCurve)
	c.Mean, c.Covariance.Data = slices.Clone(c.Mean), slices.Clone(c.Covariance.Data)
	for i := range c.Mean {
		c.Mean[i] += to.Mean[i] - from.Mean[i]
		row := c.Covariance.Row(i)
		for j := range row {
			row[j] += widening * widening * (to.Covariance.At(i, j) - from.Covariance.At(i, j))
		}
	}
	moved.curve = &c
	return &moved
}
