package evaluate

import (
	"math"

	"github.com/x4eval/x4eval/evaluate/gp"
)

// A splineCurve is the robust model's posterior: a cubic spline in ln E with
// Gaussian coefficients. Past its last knot it levels off, and its band opens.
type splineCurve struct {
	Spline     gp.Spline
	Mean       []float64
	Covariance gp.Matrix

	TailSlope  float64 // d ln σ/d ln E on leaving the data
	TailGrowth float64 // how fast sd_log grows there, by ln E
}

const (
	tailLength = 0.5 // in ln E: the slope has died away by about here
	tailSD     = 2.0 // the most that the tail adds to sd_log
)

func (c *splineCurve) setTail(shape gp.Shape) {
	last := len(c.Mean) - 1
	from := max(last-3, 0)
	span := c.Spline.Centre(last) - c.Spline.Centre(from)
	slope := (c.Mean[last] - c.Mean[from]) / span
	c.TailSlope = clamp(slope, -3, 1.5)
	// The rougher and the steeper the curve ends, the less is known of what follows.
	c.TailGrowth = 0.1 + 0.6*math.Exp(shape.LogAmplitude)*(shape.U[last]-shape.U[from])/span + 0.4*math.Abs(slope)
}

// locate gives the basis at an energy, or at the last knot and the distance past it in ln E.
func (c *splineCurve) locate(energyMeV float64) (basis gp.Basis, past float64) {
	x, last := math.Log(energyMeV), c.Spline.Knots[len(c.Spline.Knots)-1]
	basis, _ = c.Spline.At(min(x, last))
	return basis, max(x-last, 0)
}

func (c *splineCurve) mean(energyMeV float64) float64 {
	basis, past := c.locate(energyMeV)
	if past == 0 {
		return basis.Dot(c.Mean)
	}
	return basis.Dot(c.Mean) - c.TailSlope*tailLength*math.Expm1(-past/tailLength)
}

// tailVariance is that of a random walk away from the last data.
func (c *splineCurve) tailVariance(past float64) float64 {
	if past == 0 {
		return 0
	}
	return square(tailSD * math.Expm1(-c.TailGrowth*past/tailSD))
}

func (c *splineCurve) variance(energyMeV float64) float64 {
	basis, past := c.locate(energyMeV)
	return basis.Variance(c.Covariance) + c.tailVariance(past)
}

func (c *splineCurve) covariance(energiesMeV []float64) gp.Matrix {
	places, tails := make([]gp.Basis, len(energiesMeV)), make([]float64, len(energiesMeV))
	for i, energy := range energiesMeV {
		var past float64
		places[i], past = c.locate(energy)
		tails[i] = c.tailVariance(past)
	}
	s := gp.Covariance(places, c.Covariance)
	for i, own := range tails {
		for j := 0; own > 0 && j < len(tails); j++ {
			s.Row(i)[j] += min(own, tails[j])
		}
	}
	return s
}

// longestStep is the width of the narrowest piece among this one and the next two.
func (c *splineCurve) longestStep(energyMeV float64) float64 {
	knots, width := c.Spline.Knots, math.Inf(1)
	first := c.Spline.Interval(math.Log(energyMeV))
	for i := first; i < min(first+3, len(knots)-1); i++ {
		width = min(width, knots[i+1]-knots[i])
	}
	return energyMeV * math.Expm1(2*width)
}
