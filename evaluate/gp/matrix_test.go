package gp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

func random(rng *rand.Rand, rows, cols int) Matrix {
	m := NewMatrix(rows, cols)
	for i := range m.Data {
		m.Data[i] = rng.NormFloat64()
	}
	return m
}

func randomCovariance(rng *rand.Rand, n int) Matrix {
	m := NewMatrix(n, n)
	m.AddGram(1/float64(n), random(rng, 2*n+2, n))
	return m
}

func dense(m Matrix) *mat.Dense { return mat.NewDense(m.Rows, m.Cols, slices.Clone(m.Data)) }

func product(factors ...mat.Matrix) *mat.Dense {
	var p mat.Dense
	p.Product(factors...)
	return &p
}

func inverse(t *testing.T, m mat.Matrix) *mat.Dense {
	t.Helper()
	var found mat.Dense
	if err := found.Inverse(m); err != nil {
		t.Fatal(err)
	}
	return &found
}

func wantClose(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if !floats.EqualApprox(got, want, tolerance) {
		t.Errorf("%s:\n got %.8g\nwant %.8g", what, got, want)
	}
}

func TestKernelMatchesGonumAndItsPlainTwin(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= 70; n++ {
		rows := 1 + rng.IntN(9)
		x, a, start := random(rng, rows, 3), random(rng, rows, n+2), random(rng, 1, n+4).Data
		got, plain, gonum := slices.Clone(start), slices.Clone(start), slices.Clone(start)
		addRows(got[:n], -0.7, rows, x.Data, 3, a.Data, n+2)
		addRowsPlain(plain[:n], -0.7, rows, x.Data, 3, a.Data, n+2)
		blas64.Implementation().Dgemv(blas.Trans, rows, n, -0.7, a.Data, n+2, x.Data, 3, 1, gonum, 1)
		wantClose(t, "kernel, and what lies after y", got, gonum, 1e-13)
		if !slices.Equal(got, plain) {
			t.Errorf("with %d columns the twins round differently", n)
		}
	}
}

func TestKernelOnAWideMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, rows := range []int{16, 17, 50} {
		a, x, got := random(rng, rows, 1300), random(rng, 1, rows), make([]float64, 1300)
		a.MulVecTo(got, x.Data)
		wantClose(t, "product", got, product(dense(x), dense(a)).RawMatrix().Data, 1e-12)
	}
}

func TestFactorMatchesGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{1, 2, 7, 40} {
		m, x := randomCovariance(rng, n), random(rng, n, 1)
		whole, found := dense(m), NewMatrix(n, n)
		if !m.Factor() {
			t.Fatal("not positive definite")
		}
		want := product(inverse(t, whole), dense(x))
		m.Solve(x.Data)
		m.InverseTo(found)
		wantClose(t, "solution", x.Data, want.RawMatrix().Data, 1e-10)
		wantClose(t, "inverse", found.Data, inverse(t, whole).RawMatrix().Data, 1e-10)
		wantClose(t, "determinant", []float64{m.LogDet()}, []float64{math.Log(mat.Det(whole))}, 1e-10)
	}
}

func TestFactorRefuses(t *testing.T) {
	for _, data := range [][]float64{{1, 2, 2, 1}, {1, 0, 0, math.NaN()}, {math.Inf(1), 0, 0, 1}} {
		if (Matrix{2, 2, slices.Clone(data)}).Factor() {
			t.Errorf("%v was factored", data)
		}
	}
}

func BenchmarkFactor(b *testing.B) {
	for _, n := range []int{30, 200} {
		m, work := randomCovariance(rand.New(rand.NewPCG(3, 3)), n), NewMatrix(n, n)
		for name, factor := range map[string]func(){
			"ours":  func() { work.Factor() },
			"gonum": func() { lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: work.Data}) },
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					copy(work.Data, m.Data)
					factor()
				}
				b.ReportMetric(float64(b.N*n*n*n)/3/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
			})
		}
	}
}
