package gp

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/optimize"
)

// Ascend takes fixed steps θ += rate·∂ln p/∂θ. This is equation 13 with its sign
// mended: as printed it descends.
func (g *RBF) Ascend(ctx context.Context, theta [2]float64, rate float64, steps int) ([2]float64, error) {
	for step := range steps {
		if err := ctx.Err(); err != nil {
			return theta, err
		}
		if math.IsInf(g.LogLikelihood(theta), 0) {
			return theta, fmt.Errorf("the covariance is singular at gradient step %d", step+1)
		}
		gradient := g.Gradient()
		theta = [2]float64{theta[0] + rate*gradient[0], theta[1] + rate*gradient[1]}
		if !(theta[0] > 0 && theta[1] > 0) {
			return theta, fmt.Errorf("gradient step %d overshot to a negative theta: fixed steps are too long for these data", step+1)
		}
	}
	return theta, nil
}

// A Maximum is where one search ended.
type Maximum struct {
	Theta         [2]float64
	LogLikelihood float64 // −∞ if the start was singular
	Stop          string  // why it ended
}

// Maximise runs L-BFGS on ln θ from one start.
func (g *RBF) Maximise(ctx context.Context, start [2]float64) Maximum {
	best := Maximum{Theta: start, LogLikelihood: g.LogLikelihood(start)}
	if math.IsInf(best.LogLikelihood, 0) {
		return best
	}
	last := best.LogLikelihood
	cost := func(logTheta []float64) float64 {
		if theta := [2]float64{math.Exp(logTheta[0]), math.Exp(logTheta[1])}; theta != g.Theta {
			last = g.LogLikelihood(theta)
		}
		if last > best.LogLikelihood {
			best.Theta, best.LogLikelihood = g.Theta, last
		}
		return -last
	}
	problem := optimize.Problem{
		Func: cost,
		Grad: func(dst, logTheta []float64) {
			clear(dst)
			if !math.IsInf(cost(logTheta), 0) {
				gradient := g.Gradient()
				dst[0], dst[1] = -gradient[0]*g.Theta[0], -gradient[1]*g.Theta[1]
			}
		},
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	settings := &optimize.Settings{
		GradientThreshold: 1e-4,
		FuncEvaluations:   300,
		Converger:         &optimize.FunctionConverge{Relative: 1e-9, Iterations: 1},
	}
	result, err := optimize.Minimize(problem, []float64{math.Log(start[0]), math.Log(start[1])}, settings, &optimize.LBFGS{})
	if err != nil { // a line search that stalls in rounding noise still leaves its best point
		best.Stop = err.Error()
	} else {
		best.Stop = result.Status.String()
	}
	return best
}
