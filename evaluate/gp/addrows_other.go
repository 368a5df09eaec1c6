//go:build !amd64 || noasm

package gp

const hasVectorKernel = false

func addRowsVector(*float64, int, float64, int, *float64, int, *float64, int) {
	panic("gp: no vector kernel on this processor")
}
