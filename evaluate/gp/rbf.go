package gp

import "math"

// RBF is regression with zero mean, independent noise and the kernel
//
//	k(x, x′) = θ₁ exp(−θ₂/2 · (x − x′)²)
//
// Equation numbers are those of Iwamoto, J. Nucl. Sci. Technol. 57 (2020).
// Predictions use the θ last passed to LogLikelihood, and may run concurrently.
type RBF struct {
	X, T, NoiseVariance []float64
	Theta               [2]float64

	fit *Regression
}

// Kernel gives k(a, b), equation 11.
func (g *RBF) Kernel(a, b float64) float64 {
	exponent := g.Theta[1] / 2 * (a - b) * (a - b)
	if exponent > 60 { // far below rounding, and it keeps slow denormal numbers out of the factor
		return 0
	}
	return g.Theta[0] * math.Exp(-exponent)
}

// LogLikelihood conditions the process at θ and gives equation 12, or −∞ where
// the covariance is not positive definite.
func (g *RBF) LogLikelihood(theta [2]float64) float64 {
	if g.fit == nil {
		g.fit = NewRegression(len(g.X))
	}
	g.Theta = theta
	for i, x := range g.X {
		row := g.fit.C.Row(i)
		row[i] = theta[0] + g.NoiseVariance[i]
		for j := i + 1; j < len(row); j++ {
			row[j] = g.Kernel(x, g.X[j])
		}
	}
	g.fit.C.Mirror() // the factor leaves the lower triangle alone, so Gradient finds the kernel there
	return g.fit.Condition(g.T)
}

// Gradient gives ∂ ln p/∂θ = ½ tr((ααᵀ − C⁻¹) ∂C/∂θ), equation 14, at the last θ.
func (g *RBF) Gradient() (gradient [2]float64) {
	inverse, alpha := g.fit.Inverse(), g.fit.Alpha
	for i, x := range g.X {
		precision := inverse.Row(i)
		gradient[0] += (alpha[i]*alpha[i] - precision[i]) * g.Theta[0] / 2
		for j, kernel := range g.fit.C.Row(i)[:i] {
			term, apart := (alpha[i]*alpha[j]-precision[j])*kernel, x-g.X[j]
			gradient[0] += term
			gradient[1] -= term * apart * apart / 2
		}
	}
	gradient[0] /= g.Theta[0]
	return gradient
}

// Mean gives the posterior mean at x, equation 9.
func (g *RBF) Mean(x float64) float64 {
	sum := 0.0
	for i, xi := range g.X {
		sum += g.Kernel(x, xi) * g.fit.Alpha[i]
	}
	return sum
}

// Covariance gives the posterior covariance at each pair of xs, equation 10.
func (g *RBF) Covariance(xs []float64) Matrix {
	cross, covariance := g.kernels(g.X, xs), g.kernels(xs, xs)
	g.fit.C.WhitenColumns(cross)
	covariance.AddGram(-1, cross)
	return covariance
}

// Gain gives K*C⁻¹: how the posterior mean at x follows each target.
func (g *RBF) Gain(x float64) []float64 {
	gain := g.kernels([]float64{x}, g.X).Data
	g.fit.C.Solve(gain)
	return gain
}

// Alpha gives C⁻¹t, which the caller must not change.
func (g *RBF) Alpha() []float64 { return g.fit.Alpha }

func (g *RBF) kernels(rows, cols []float64) Matrix {
	k := NewMatrix(len(rows), len(cols))
	for i, a := range rows {
		for j, b := range cols {
			k.Data[i*k.Cols+j] = g.Kernel(a, b)
		}
	}
	return k
}
