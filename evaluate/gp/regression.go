package gp

import "math"

// A Regression is the Gaussian t ~ N(0, C), given the targets t. It keeps its
// storage, so that a search over hyperparameters allocates nothing.
type Regression struct {
	// C is for the caller to fill, at least its upper triangle.
	// Condition overwrites it with its Cholesky factor.
	C Matrix
	// Alpha is C⁻¹t, after Condition.
	Alpha []float64

	inverse Matrix
}

// NewRegression makes room for n targets.
func NewRegression(n int) *Regression {
	return &Regression{C: NewMatrix(n, n), Alpha: make([]float64, n)}
}

// Condition factors C and gives the log-likelihood
//
//	ln p(t) = −½ ln|C| − ½ tᵀC⁻¹t − (n/2) ln 2π
//
// or −∞ where C is not positive definite.
func (r *Regression) Condition(t []float64) float64 {
	if !r.C.Factor() {
		return math.Inf(-1)
	}
	copy(r.Alpha, t)
	r.C.Solve(r.Alpha)
	return -(r.C.LogDet() + Dot(t, r.Alpha) + float64(len(t))*math.Log(2*math.Pi)) / 2
}

// Inverse gives C⁻¹ after Condition. The next call overwrites it.
func (r *Regression) Inverse() Matrix {
	if r.inverse.Data == nil {
		r.inverse = NewMatrix(r.C.Rows, r.C.Rows)
	}
	r.C.InverseTo(r.inverse)
	return r.inverse
}
