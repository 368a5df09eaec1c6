package evaluate

import (
	"context"
	"errors"
	"math"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// FirstPriors gives rough priors, which depend on no trait, for [Learn] to start from.
func FirstPriors() *Priors {
	var p Priors
	for l, v := range map[law]float64{
		scaleError: 0.08, datasetError: 0.03, driftError: 0.08, shiftError: 0.01, stackError: 0.02,
		statedFactor: 0.5, noiseFloor: 0.02, energyNoise: 0.005,
		logAmplitude: 1.5, logRate: 0.7, logGap: 0.4,
		amplitudeSpread: 0.5, rateSpread: 0.5, localRateSpread: 0.5, gapSpread: 0.8, barrierSpread: 0.3, slopeSpread: 0.5,
	} {
		p[l][always] = math.Log(v)
	}
	p[risePower][always], p[barrierPower][always] = 1.5, 0.5
	for k, slope := range []float64{0.5, 1, 1, 0.5, 0, -0.5, -0.5, -0.5, -0.5, 0} {
		p[meanSlope+law(k)][always] = slope
	}
	return &p
}

// Tempered gives the priors as they predict unseen experiments best, which is
// not where the likelihood is highest. Wherever the model is wrong, the likelihood
// blames a few large shared errors, which lets curves stray from the data. So the
// noise is raised, the curve is made rougher, and a small stated error earns less trust.
func (p *Priors) Tempered() *Priors {
	tempered := *p
	for l, factor := range map[law]float64{
		scaleError: 1.2, driftError: 1.35, stackError: 0.55,
		statedFactor: 2.4, noiseFloor: 2.7, energyNoise: 3.3, logRate: 1.4,
	} {
		tempered[l][always] += math.Log(factor)
	}
	for _, l := range []law{scaleError, driftError} {
		tempered[l][statedUnc] -= 0.3
		tempered[l][setCount] -= 0.3
	}
	return &tempered
}

// Learn takes one step toward the priors under which a library of problems is
// most likely (empirical Bayes). It gives the new priors and the gain in
// log-likelihood that the step expects, which falls toward zero as they settle.
//
// The step is that of Berndt, Hall, Hall and Hausman (1974): the scatter of the
// reactions' gradients stands in for the curvature.
func Learn(ctx context.Context, priors *Priors, problems []Problem) (*Priors, float64, error) {
	const (
		size      = int(lawCount) * int(traitCount)
		traitSD   = 0.3 // what a trait's coefficient is expected to be, at most
		longest   = 0.3 // step of any coefficient
		loudest   = 40  // gradient of one reaction: none may speak for the library, however many points it has
		shortened = 0.7 // the fits adapt to a step, so a full one overshoots
	)
	gradients := gp.NewMatrix(len(problems), size)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for k, problem := range problems {
		group.Go(func() error {
			gradient, err := priorsGradient(ctx, priors, problem)
			if errors.Is(err, ErrRefused) {
				return nil
			}
			for l := range gradient {
				copy(gradients.Row(k)[l*int(traitCount):], gradient[l][:])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, 0, err
	}

	total, curvature := make([]float64, size), gp.NewMatrix(size, size)
	for k := range problems {
		row := gradients.Row(k)
		weight := min(1, loudest/math.Sqrt(gp.Dot(row, row)))
		for i := range row {
			row[i] *= weight
			total[i] += row[i]
		}
	}
	curvature.AddGram(1, gradients)
	for i := range total {
		curvature.Row(i)[i] += 1 / square(traitSD)
		if l, t := i/int(traitCount), trait(i%int(traitCount)); t != always {
			total[i] -= priors[l][t] / square(traitSD)
		}
	}
	if !curvature.Factor() {
		return nil, 0, errors.New("the gradients aren't finite")
	}
	step, next := append([]float64(nil), total...), *priors
	curvature.Solve(step)
	for i, v := range step {
		next[i/int(traitCount)][i%int(traitCount)] += clamp(shortened*v, -longest, longest)
	}
	return &next, gp.Dot(step, total) / 2, nil
}

// priorsGradient fits a problem and gives the gradient of its log-likelihood by the priors.
func priorsGradient(ctx context.Context, priors *Priors, problem Problem) (gradient Priors, err error) {
	e := &Evaluation{Model: Robust, ThresholdMeV: problem.ThresholdMeV}
	data, err := e.admit(problem)
	if err != nil {
		return gradient, err
	}
	f := newRobustFit(problem, data, priors, e.MinMeV, e.MaxMeV)
	if err := f.iterate(ctx); err != nil {
		return gradient, err
	}
	f.sizeErrors(false)
	if err := f.solve(4); err != nil {
		return gradient, err
	}
	for _, x := range f.experiments {
		if !x.trusted {
			x.addGradient(&gradient, f.discord)
		}
	}
	f.search.addGradient(&gradient)
	return gradient, nil
}

// addGradient adds the gradient by the laws of errors. With D the precision, r
// the residual and z the shared errors, the derivative by ln of a loading Uᵢⱼ
// is UᵢⱼDᵢ(rᵢzⱼ − Cov(fitᵢ, zⱼ)), and by ln of the noise it is Dᵢ(rᵢ² + Var(fitᵢ)) − 1.
func (x *experiment) addGradient(gradient *Priors, discord float64) {
	for i := range x.observations {
		o := &x.observations[i]
		var by [errorLaws]float64
		for j, loading := range x.Loading.Row(i) {
			l := datasetError
			if j < driftColumn+x.bumps.Cols {
				l = [...]law{scaleError, shiftError, stackError, driftError}[min(j, driftColumn)]
			}
			by[l] += loading * x.Precision[i] * (x.Residual[i]*x.Latent[j] - x.Cross.At(i, j))
		}
		by[scaleError] *= x.factor * discord * square(o.sizes[scaleError]/x.Loading.At(i, scaleColumn))

		_, absolute := o.linearise()
		stated, floor, energy := o.noiseParts(absolute)
		byNoise := (x.Precision[i]*(square(x.Residual[i])+x.FitVariance[i]) - 1) / o.variance
		by[statedFactor], by[noiseFloor], by[energyNoise] = byNoise*stated, byNoise*floor, byNoise*energy

		for l, v := range by {
			t := o.traits
			if law(l) == scaleError || law(l) == datasetError { // a normalisation is the same at every point
				clear(t[early:])
			}
			gradient.add(law(l), v, &t)
		}
	}
}

// addGradient adds the gradient by the laws of the curve.
func (s *search) addGradient(gradient *Priors) {
	p := s.prior
	s.newtonStep()
	variances := gp.NewMatrix(len(s.h), len(s.h))
	s.curvature.InverseTo(variances)
	for h, v := range s.h {
		gradient.add(spreadLaw(h), v*v+variances.At(h, h)-1, p.reaction)
	}
	gradient.add(logAmplitude, s.gradient.LogAmplitude, p.reaction)
	gradient.add(logGap, s.gradient.Dot(p.derivatives[hyperGap])/p.spread[hyperGap], p.reaction)
	beyond := 0.0 // stretching a step moves all that lies beyond it
	for i := len(p.rate) - 1; i > 0; i-- {
		beyond += s.gradient.U[i]
		gradient.add(logRate, beyond*(p.shape.U[i]-p.shape.U[i-1]), &p.stepTraits[i])
	}

	alpha, inverse := s.smoother.Alpha(), s.smoother.Inverse()
	gradient.add(risePower, gp.Dot(p.rise, alpha), p.reaction)
	gradient.add(barrierPower, gp.Dot(p.barrier, alpha), p.reaction)
	for k := range segments {
		pull := 0.0
		for i, excitation := range p.excitation {
			pull += alpha[i] * (segment(k, excitation) - segment(k, p.excitation[len(p.excitation)/2]))
		}
		gradient.add(meanSlope+law(k), pull, p.reaction)
	}
	for l, trend := range [][]float64{p.barrier, p.axis} {
		spread, information := barrierSpread+law(l), 0.0
		for i, v := range trend {
			information += v * gp.Dot(trend, inverse.Row(i))
		}
		gradient.add(spread, math.Exp(2*p.predict(spread))*(square(gp.Dot(trend, alpha))-information), p.reaction)
	}
}
