package gp

import "math"

// addRows is the one dense kernel, which all of Matrix rests on. It is BLAS's transposed GEMV:
//
//	y[j] += scale · Σₖ x[k·xStride] · a[k·aStride + j]    for k < rows
func addRows(y []float64, scale float64, rows int, x []float64, xStride int, a []float64, aStride int) {
	if rows == 0 || len(y) == 0 {
		return
	}
	// The kernel walks down columns. In a matrix far larger than the cache, only a few rows at a time can be prefetched.
	const widest, few = 1200, 16
	for ; aStride > widest && rows > few; rows -= few {
		addRows(y, scale, few, x, xStride, a, aStride)
		x, a = x[few*xStride:], a[few*aStride:]
	}
	_, _ = x[(rows-1)*xStride], a[(rows-1)*aStride+len(y)-1] // the vector code checks no bounds
	if hasVectorKernel {
		addRowsVector(&y[0], len(y), scale, rows, &x[0], xStride, &a[0], aStride)
		return
	}
	addRowsPlain(y, scale, rows, x, xStride, a, aStride)
}

// addRowsPlain rounds exactly as the vector code does.
func addRowsPlain(y []float64, scale float64, rows int, x []float64, xStride int, a []float64, aStride int) {
	for j := range y {
		total := 0.0
		for k := range rows {
			total = math.FMA(x[k*xStride], a[k*aStride+j], total)
		}
		y[j] = math.FMA(scale, total, y[j])
	}
}
