package evaluate

import (
	"math"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// A search climbs the posterior of the hyperparameters, whose prior is N(0, I),
// by Newton's method on the average information.
type search struct {
	prior    *curvePrior
	smoother *gp.Smoother

	h, trial, step   []float64
	gradient         gp.Shape
	curvature, moves gp.Matrix
	logPosterior     float64 // at h
	stop             string
}

const converged = "converged"

func newSearch(prior *curvePrior, size int) *search {
	hypers, covered := len(prior.spread), prior.spline.Size()
	store := make(gp.Arena, hypers*(3+hypers+size)+2*covered)
	return &search{
		prior: prior, smoother: gp.NewSmoother(size, covered),
		h: store.Vector(hypers), trial: store.Vector(hypers), step: store.Vector(hypers),
		gradient:  gp.Shape{U: store.Vector(covered), Mean: store.Vector(covered)},
		curvature: store.Matrix(hypers, hypers), moves: store.Matrix(hypers, size),
	}
}

func (s *search) try(h []float64) float64 {
	return s.smoother.Condition(s.prior.at(h)) - gp.Dot(h, h)/2
}

// climb takes at most so many steps from h, and leaves the smoother conditioned where it ends.
func (s *search) climb(steps int) {
	const (
		negligible = 0.02 // a gain in ln p
		longest    = 1.5  // a step, in prior standard deviations
	)
	s.logPosterior, s.stop = s.try(s.h), "reached the limit of steps"
	for range steps {
		if math.IsInf(s.logPosterior, 0) {
			return
		}
		s.newtonStep()
		length := 0.0
		for _, v := range s.step {
			length = max(length, math.Abs(v))
		}
		if gain := gp.Dot(s.step, s.trial) / 2; gain < negligible {
			s.stop = converged
			return
		}
		if !s.advance(min(1, longest/length)) {
			s.stop = "no step improved the likelihood"
			return
		}
	}
}

// newtonStep sets step, leaves the gradient in trial, and factors the curvature.
func (s *search) newtonStep() {
	derivatives := s.prior.differentiate()
	s.smoother.Gradient(&s.gradient)
	s.smoother.Information(s.curvature, s.moves, derivatives)
	for i, d := range derivatives {
		s.trial[i] = s.gradient.Dot(d) - s.h[i]
		s.curvature.Row(i)[i]++
	}
	s.curvature.Factor() // I plus a Gram matrix
	copy(s.step, s.trial)
	s.curvature.Solve(s.step)
}

// advance moves along the step, shortening it until the posterior rises.
func (s *search) advance(share float64) bool {
	for range 3 {
		for i := range s.trial {
			s.trial[i] = s.h[i] + share*s.step[i]
		}
		if found := s.try(s.trial); found > s.logPosterior {
			s.logPosterior = found
			copy(s.h, s.trial)
			return true
		}
		share /= 3
	}
	s.try(s.h)
	return false
}

// A peak is a maximum of the posterior, with the coefficients that it gives.
type peak struct {
	h, mean      []float64
	logPosterior float64
	stop         string
}

// explore climbs from h, from a much smoother curve and from a much rougher one.
// It ends at the highest peak, and gives them all, that one first.
func (s *search) explore(steps int) []peak {
	var peaks []peak
	for _, rate := range []float64{0, -1.5, 2.5} {
		if rate != 0 {
			clear(s.h)
			s.h[hyperRate] = rate
		}
		s.climb(steps)
		found := peak{append([]float64(nil), s.h...), make([]float64, s.moves.Cols), s.logPosterior, s.stop}
		s.smoother.MeanTo(found.mean)
		if peaks = append(peaks, found); found.logPosterior > peaks[0].logPosterior+0.05 {
			peaks[0], peaks[len(peaks)-1] = found, peaks[0]
		}
	}
	copy(s.h, peaks[0].h)
	s.logPosterior, s.stop = s.try(s.h), peaks[0].stop
	return peaks
}

// addUncertainty widens a covariance by what the hyperparameters' own
// uncertainty does to the mean, to first order: J H⁻¹ Jᵀ, with J = ∂μ/∂h.
func (s *search) addUncertainty(covariance gp.Matrix) {
	s.newtonStep()
	for h := range s.moves.Rows {
		s.smoother.Follow(s.moves.Row(h))
	}
	s.curvature.WhitenColumns(s.moves)
	covariance.AddGram(1, s.moves)
}
