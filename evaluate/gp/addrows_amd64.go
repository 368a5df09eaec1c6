//go:build !noasm

package gp

import "golang.org/x/sys/cpu"

var hasVectorKernel = cpu.X86.HasAVX2 && cpu.X86.HasFMA

//go:noescape
func addRowsVector(y *float64, n int, scale float64, rows int, x *float64, xStride int, a *float64, aStride int)
