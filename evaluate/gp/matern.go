package gp

import "math"

const (
	// vague is a precision given to every coefficient, so that P has an inverse where no data reach.
	vague = 1e-6
	// nugget is a variance given to every coefficient, so that the posterior stays positive definite.
	nugget = 1e-6
)

// A Shape is the part of a prior that hyperparameters set: a mean, and a
// Matérn-5/2 covariance along a warped axis u,
//
//	k = amplitude² (1 + r + r²/3) exp(−r),   r = √5 |u − u′|
//
// It covers the first len(U) coefficients. A Shape also serves as the
// derivative of one with respect to a hyperparameter.
type Shape struct {
	LogAmplitude float64
	U            []float64 // rising
	Mean         []float64
}

// A Smoother joins a prior over coefficients with the Information of the data.
// It reads the information as one noisy observation y = P⁻¹b of each
// coefficient, so a search over hyperparameters never touches the points.
type Smoother struct {
	// Fixed is the prior covariance that doesn't depend on the Shape, for the caller to fill.
	Fixed Matrix

	noise, matern, slope, work Matrix // slope is ∂k/∂u, by the row's u
	observed, centred, decay   []float64
	shape                      Shape
	fit                        *Regression
	inverse                    Matrix
}

// NewSmoother makes room for a number of coefficients, of which the Shape covers some.
func NewSmoother(size, covered int) *Smoother {
	store := make(Arena, 3*size*size+2*covered*covered+2*size+covered)
	return &Smoother{
		Fixed: store.Matrix(size, size), noise: store.Matrix(size, size), work: store.Matrix(size, size),
		matern: store.Matrix(covered, covered), slope: store.Matrix(covered, covered),
		observed: store.Vector(size), centred: store.Vector(size), decay: store.Vector(covered),
		fit: NewRegression(size),
	}
}

// Observe takes the data's information, which it overwrites. It reports whether that is valid.
func (s *Smoother) Observe(info Information) bool {
	for i := range info.P.Rows {
		info.P.Data[i*(info.P.Cols+1)] += vague
	}
	if !info.P.Factor() {
		return false
	}
	info.P.InverseTo(s.noise)
	copy(s.observed, info.B)
	info.P.Solve(s.observed)
	return true
}

// Condition sets the shape and gives the log-likelihood, up to a constant, or
// −∞ where it has none. The other methods refer to the last shape, which the
// caller must leave alone.
func (s *Smoother) Condition(shape Shape) float64 {
	s.shape, s.inverse = shape, Matrix{}
	n, c, variance := len(shape.U), s.fit.C, math.Exp(2*shape.LogAmplitude)
	for i := 1; i < n; i++ {
		s.decay[i] = math.Exp(-math.Sqrt(5) * (shape.U[i] - shape.U[i-1]))
	}
	for i, u := range shape.U {
		k, slope, fall := s.matern.Row(i), s.slope.Row(i), variance
		k[i] = variance + nugget
		for j := i + 1; j < n; j++ {
			r := math.Sqrt(5) * (shape.U[j] - u)
			if fall *= s.decay[j]; r > 60 { // spares the factor slow denormal numbers
				fall = 0
			}
			k[j], slope[j] = (1+r+r*r*(1.0/3))*fall, math.Sqrt(5)/3*r*(1+r)*fall
		}
	}
	for i := range c.Rows {
		row, fixed, noise := c.Row(i)[i:], s.Fixed.Row(i)[i:], s.noise.Row(i)[i:]
		for j := range row {
			row[j] = fixed[j] + noise[j]
		}
		s.centred[i] = s.observed[i]
		if i < n {
			s.centred[i] -= shape.Mean[i]
			for j, k := range s.matern.Row(i)[i:] {
				row[j] += k
			}
		}
	}
	return s.fit.Condition(s.centred)
}

// Alpha gives C⁻¹(y − mean), the gradient of the log-likelihood by the prior's mean.
func (s *Smoother) Alpha() []float64 { return s.fit.Alpha }

// Inverse gives C⁻¹, where C is the covariance of y.
func (s *Smoother) Inverse() Matrix {
	if s.inverse.Data == nil {
		s.inverse = s.fit.Inverse()
		s.matern.Mirror()
		for i := range s.slope.Rows {
			for j := range i {
				s.slope.Data[i*s.slope.Cols+j] = -s.slope.At(j, i)
			}
		}
	}
	return s.inverse
}

// Gradient sets dst to the gradient of the log-likelihood by each part of the shape.
func (s *Smoother) Gradient(dst *Shape) {
	inverse, alpha := s.Inverse(), s.fit.Alpha
	dst.LogAmplitude = 0
	copy(dst.Mean, alpha)
	for i := range dst.U {
		k := s.matern.Row(i)
		slope, precision, others := s.slope.Row(i)[:len(k)], inverse.Row(i)[:len(k)], alpha[:len(k)]
		byAmplitude, byU := 0.0, 0.0
		for j := range k {
			excess := alpha[i]*others[j] - precision[j]
			byAmplitude += excess * k[j]
			byU += excess * slope[j]
		}
		dst.LogAmplitude += byAmplitude
		dst.U[i] = byU
	}
}

// Dot joins a gradient with a derivative, by the chain rule.
func (a Shape) Dot(b Shape) float64 {
	return a.LogAmplitude*b.LogAmplitude + Dot(a.U, b.U) + Dot(a.Mean, b.Mean)
}

// Information gives the curvature of the log-likelihood by the hyperparameters
// whose derivatives these are, as the average information of Gilmour, Thompson
// and Cullis (1995): ½ (∂Kα)ᵀC⁻¹(∂Kα) + ∂mᵀC⁻¹∂m. Row h of moves becomes ∂Kα + ∂m.
func (s *Smoother) Information(dst, moves Matrix, derivatives []Shape) {
	inverse, alpha, n := s.Inverse(), s.fit.Alpha, len(s.shape.U)
	scratch := Arena(s.work.Data)
	smoothed, sloped, scaled, solved := scratch.Vector(n), scratch.Vector(n), scratch.Vector(n), scratch.Vector(len(alpha))
	s.matern.MulVecTo(smoothed, alpha)
	s.slope.MulVecTo(sloped, alpha) // the transpose, so its sign is turned
	for h, d := range derivatives {
		for i := range scaled {
			scaled[i] = d.U[i] * alpha[i]
		}
		move := moves.Row(h)
		s.slope.MulVecTo(move[:n], scaled)
		for i := range n {
			move[i] += 2*d.LogAmplitude*smoothed[i] - d.U[i]*sloped[i]
		}
		inverse.MulVecTo(solved, move)
		for g := range h + 1 {
			dst.Data[g*dst.Cols+h] = Dot(solved, moves.Row(g)) / 2
		}
	}
	for h, d := range derivatives {
		if Dot(d.Mean, d.Mean) == 0 {
			continue
		}
		clear(solved)
		addRows(solved, 1, n, d.Mean, 1, inverse.Data, inverse.Cols)
		for g := range h + 1 {
			dst.Data[g*dst.Cols+h] += Dot(derivatives[g].Mean, solved)
		}
		addRows(moves.Row(h)[:n], 1, 1, []float64{1}, 1, d.Mean, 0)
	}
}

// Follow overwrites a row of Information's moves with the derivative of the
// posterior mean by that hyperparameter, (I − KC⁻¹)(∂Kα + ∂m).
func (s *Smoother) Follow(move []float64) {
	solved := s.work.Row(0)
	s.Inverse().MulVecTo(solved, move)
	s.addPrior(move, -1, solved)
}

// MeanTo sets dst to the posterior mean, m + Kα.
func (s *Smoother) MeanTo(dst []float64) {
	s.matern.Mirror()
	clear(dst)
	copy(dst, s.shape.Mean)
	s.addPrior(dst, 1, s.fit.Alpha)
}

// addPrior adds scale·Kx.
func (s *Smoother) addPrior(dst []float64, scale float64, x []float64) {
	addRows(dst, scale, s.Fixed.Rows, x, 1, s.Fixed.Data, s.Fixed.Cols)
	addRows(dst[:s.matern.Cols], scale, s.matern.Rows, x, 1, s.matern.Data, s.matern.Cols)
}

// PosteriorTo sets dst to the posterior, whose covariance is K − KC⁻¹K.
func (s *Smoother) PosteriorTo(dst Posterior) {
	s.MeanTo(dst.Mean)
	copy(dst.Covariance.Data, s.Fixed.Data)
	for i := range s.matern.Rows {
		row := dst.Covariance.Row(i)
		for j, k := range s.matern.Row(i) {
			row[j] += k
		}
	}
	copy(s.work.Data, dst.Covariance.Data)
	s.fit.C.WhitenColumns(s.work)
	dst.Covariance.AddGram(-1, s.work)
}
