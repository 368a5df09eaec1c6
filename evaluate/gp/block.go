package gp

// Information is what data say about the coefficients c of a curve: their
// likelihood is exp(−½ cᵀPc + bᵀc).
type Information struct {
	P Matrix // only the upper triangle is kept
	B []float64
}

// NewInformation gives none, about so many coefficients.
func NewInformation(size int) Information {
	return Information{NewMatrix(size, size), make([]float64, size)}
}

// Clear forgets all data.
func (info Information) Clear() {
	clear(info.P.Data)
	clear(info.B)
}

// A Posterior is the Gaussian distribution of the coefficients.
type Posterior struct {
	Mean       []float64
	Covariance Matrix
}

// NewPosterior makes room for so many coefficients.
func NewPosterior(size int) Posterior {
	return Posterior{make([]float64, size), NewMatrix(size, size)}
}

// A Block is a group of points that share errors:
//
//	targetᵢ = splineᵢ + Σ offsets + Σⱼ Loadingᵢⱼ zⱼ + noiseᵢ,   z ~ N(0, I)
//
// The offsets are coefficients beyond the spline's, which several blocks share.
// Woodbury's identity removes z, so the cost is linear in the points.
type Block struct {
	Basis     []Basis
	Offsets   []int // in rising order
	Loading   Matrix
	Target    []float64
	Precision []float64 // 1 / the noise variance

	// Infer sets these.
	Latent         []float64 // the posterior mean of z
	LatentVariance []float64
	Residual       []float64 // the posterior mean of the noise
	FitVariance    []float64 // the posterior variance of the noise
	Cross          Matrix    // the covariance of each point's fit with z

	first, width int    // the spline coefficients that the points touch
	inner        Matrix // the factor of A = I + UᵀDU, with U the loadings and D the precisions
	coupling     Matrix // UᵀD[B t], with B the basis, whitened by the factor
}

// NewBlock makes room for the points, with a number of shared errors.
func NewBlock(basis []Basis, offsets []int, latents int) *Block {
	n, first, end := len(basis), basis[0].First, 0
	for _, b := range basis {
		first, end = min(first, b.First), max(end, b.First+4)
	}
	width := end - first
	store := make(Arena, 4*n+2*n*latents+2*latents+latents*(latents+width+1))
	return &Block{
		Basis: basis, Offsets: offsets, first: first, width: width,
		Loading: store.Matrix(n, latents), Cross: store.Matrix(n, latents),
		Target: store.Vector(n), Precision: store.Vector(n), Residual: store.Vector(n), FitVariance: store.Vector(n),
		Latent: store.Vector(latents), LatentVariance: store.Vector(latents),
		inner: store.Matrix(latents, latents), coupling: store.Matrix(latents, width+1),
	}
}

// ScratchSize gives the length of the arena that AddTo and Infer need.
func (b *Block) ScratchSize() int {
	q := b.Loading.Cols
	return b.width*(b.width+2) + q*(2*b.width+q+1)
}

// AddTo adds the block's likelihood, with z integrated out:
//
//	P += BᵀDB − BᵀDU A⁻¹ UᵀDB
func (b *Block) AddTo(info Information, scratch Arena) {
	n, q, size := len(b.Basis), b.Loading.Cols, info.P.Cols
	// An offset moves every spline coefficient alike, so its row of P is the sum of theirs.
	sums, pulls := scratch.Vector(b.width), scratch.Vector(b.width)
	weighted := b.Cross // DU, until Infer needs the room
	clear(b.coupling.Data)
	for i, basis := range b.Basis {
		at, precision, target := basis.First-b.first, b.Precision[i], b.Target[i]
		w := basis.Weights
		for k, weight := range w {
			weight *= precision
			row := info.P.Data[(basis.First+k)*size+basis.First:][:4]
			for l := k; l < 4; l++ {
				row[l] += weight * w[l]
			}
			sums[at+k] += weight
			pulls[at+k] += weight * target
		}
		for j, loading := range b.Loading.Row(i) {
			loading *= precision
			weighted.Data[i*q+j] = loading
			row := b.coupling.Row(j)
			near := row[at:][:4]
			near[0] += loading * w[0]
			near[1] += loading * w[1]
			near[2] += loading * w[2]
			near[3] += loading * w[3]
			row[b.width] += loading * target
		}
	}
	clear(b.inner.Data)
	for j := range q {
		b.inner.Data[j*q+j] = 1
		addRows(b.inner.Row(j)[j:], 1, n, weighted.Data[j:], q, b.Loading.Data[j:], q)
	}
	b.inner.Factor() // I plus a Gram matrix: it can't fail on finite numbers
	b.inner.WhitenColumns(b.coupling)

	h, stride, totals := b.coupling.Data, b.coupling.Cols, scratch.Vector(q)
	for k := range b.width {
		addRows(info.P.Row(b.first + k)[b.first+k:b.first+b.width], -1, q, h[k:], stride, h[k:], stride)
	}
	for j := range totals {
		totals[j] = sum(b.coupling.Row(j)[:b.width])
	}
	addRows(sums, -1, q, totals, 1, h, stride)
	addRows(pulls, -1, q, h[b.width:], stride, h, stride)
	for k, pull := range pulls {
		info.B[b.first+k] += pull
	}
	for o, offset := range b.Offsets {
		info.B[offset] += sum(pulls)
		for k, v := range sums {
			info.P.Data[(b.first+k)*size+offset] += v
		}
		for _, other := range b.Offsets[o:] {
			info.P.Data[offset*size+other] += sum(sums)
		}
	}
}

// Infer finds the shared errors and the residuals, given the coefficients.
func (b *Block) Infer(all Posterior, scratch Arena) {
	q := b.Loading.Cols
	local := b.local(all, &scratch)

	// z = A⁻¹UᵀD(t − Bc), so it follows the coefficients by −G = −A⁻¹UᵀDB.
	follow := scratch.Matrix(q, b.width+1)
	copy(follow.Data, b.coupling.Data)
	b.inner.backSolveColumns(follow)
	cross, latent := scratch.Matrix(q, b.width), scratch.Matrix(q, q) // −Cov(z, c) and Cov(z, z)
	b.inner.InverseTo(latent)
	for j := range q {
		g := follow.Row(j)[:b.width]
		b.Latent[j] = follow.At(j, b.width) - Dot(g, local.Mean)
		local.Covariance.MulVecTo(cross.Row(j), g)
		for k := j; k < q; k++ {
			latent.Data[j*q+k] += Dot(cross.Row(j), follow.Row(k))
		}
		b.LatentVariance[j] = latent.At(j, j)
	}
	latent.Mirror()

	for i, basis := range b.Basis {
		basis.First -= b.first
		loading, withFit := b.Loading.Row(i), b.Cross.Row(i)
		latent.MulVecTo(withFit, loading)
		variance, fit := basis.Variance(local.Covariance), basis.Dot(local.Mean)
		for j, u := range loading {
			withCurve := basis.Dot(cross.Row(j))
			withFit[j] -= withCurve
			variance += u * (withFit[j] - withCurve)
			fit += u * b.Latent[j]
		}
		b.Residual[i], b.FitVariance[i] = b.Target[i]-fit, max(variance, 0)
	}
}

// local gives the distribution of the touched coefficients, with the offsets added to each.
func (b *Block) local(all Posterior, scratch *Arena) Posterior {
	local := Posterior{scratch.Vector(b.width), scratch.Matrix(b.width, b.width)}
	shared := scratch.Vector(b.width)
	copy(local.Mean, all.Mean[b.first:])
	for _, offset := range b.Offsets {
		row, own := all.Covariance.Row(offset), 0.0
		for _, other := range b.Offsets {
			own += row[other]
		}
		for k := range shared {
			local.Mean[k] += all.Mean[offset]
			shared[k] += row[b.first+k] + own/2
		}
	}
	for k, own := range shared {
		from, to := all.Covariance.Row(b.first + k)[b.first:][:len(shared)], local.Covariance.Row(k)[:len(shared)]
		for l, other := range shared {
			to[l] = from[l] + own + other
		}
	}
	return local
}

// Gain gives how a linear function of the coefficients follows each target,
// given that function's covariance with every coefficient: N⁻¹B·withCoefficients,
// where N is the block's own covariance.
func (b *Block) Gain(withCoefficients []float64) []float64 {
	shared := 0.0
	for _, offset := range b.Offsets {
		shared += withCoefficients[offset]
	}
	gain, latent := make([]float64, len(b.Basis)), make([]float64, b.Loading.Cols)
	for i, basis := range b.Basis {
		gain[i] = b.Precision[i] * (basis.Dot(withCoefficients) + shared)
	}
	b.Loading.MulVecTo(latent, gain)
	b.inner.Solve(latent)
	for i := range gain {
		gain[i] -= b.Precision[i] * Dot(latent, b.Loading.Row(i))
	}
	return gain
}

func sum(x []float64) float64 {
	total := 0.0
	for _, v := range x {
		total += v
	}
	return total
}
