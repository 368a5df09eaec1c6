package gp

import (
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
)

// addRows is the one dense kernel, BLAS's transposed GEMV:
//
//	y[j] += scale · Σₖ x[k·xStride] · a[k·aStride + j]    for k < rows
func addRows(y []float64, scale float64, rows int, x []float64, xStride int, a []float64, aStride int) {
	if rows == 0 || len(y) == 0 {
		return
	}
	blas64.Implementation().Dgemv(blas.Trans, rows, len(y), scale, a, max(aStride, len(y)), x, xStride, 1, y, 1)
}
