//go:build !noasm

#include "textflag.h"

// Four words of ones, then four of zeros: a window on it masks the last 1 to 4 columns.
DATA mask<>+0(SB)/8, $-1
DATA mask<>+8(SB)/8, $-1
DATA mask<>+16(SB)/8, $-1
DATA mask<>+24(SB)/8, $-1
GLOBL mask<>(SB), RODATA|NOPTR, $64

// A strip of columns is summed over all rows in registers, and added to y once.
#define FIRST_ROW MOVQ SI, R10; MOVQ DX, R11; MOVQ BX, R12
#define NEXT_ROW(loop) ADDQ R8, R10; ADDQ R9, R11; DECQ R12; JNZ loop
#define CLEAR(sum) VXORPD sum, sum, sum
#define ADD(at, sum) VFMADD231PD at(R11), Y8, sum
#define STORE(at, sum) VFMADD213PD at(DI), Y14, sum; VMOVUPD sum, at(DI)

// The last 1 to 4 columns go through the mask in Y13.
#define ADD_LAST(at, sum) VMASKMOVPD at(R11), Y13, Y9; VFMADD231PD Y9, Y8, sum
#define STORE_LAST(at, sum) VMASKMOVPD at(DI), Y13, Y9; VFMADD213PD Y9, Y14, sum; VMASKMOVPD sum, Y13, at(DI)

// func addRowsVector(y *float64, n int, scale float64, rows int, x *float64, xStride int, a *float64, aStride int)
TEXT ·addRowsVector(SB), NOSPLIT, $0-64
	MOVQ         y+0(FP), DI
	MOVQ         n+8(FP), CX
	VBROADCASTSD scale+16(FP), Y14
	MOVQ         rows+24(FP), BX
	MOVQ         x+32(FP), SI
	MOVQ         xStride+40(FP), R8
	MOVQ         a+48(FP), DX
	MOVQ         aStride+56(FP), R9
	SHLQ         $3, R8
	SHLQ         $3, R9
	MOVQ         CX, AX
	NEGQ         AX
	ANDQ         $3, AX
	LEAQ         mask<>(SB), R10
	VMOVUPD      (R10)(AX*8), Y13

strip:
	FIRST_ROW
	CLEAR(Y0); CLEAR(Y1); CLEAR(Y2); CLEAR(Y3)
	CMPQ CX, $4
	JLE  last4
	CMPQ CX, $8
	JLE  last8
	CMPQ CX, $12
	JLE  last12
	CMPQ CX, $16
	JLE  last16
	CMPQ CX, $32
	JLE  next16
	CLEAR(Y4); CLEAR(Y5); CLEAR(Y6); CLEAR(Y7)

next32:
	VBROADCASTSD (R10), Y8
	ADD(0, Y0); ADD(32, Y1); ADD(64, Y2); ADD(96, Y3)
	ADD(128, Y4); ADD(160, Y5); ADD(192, Y6); ADD(224, Y7)
	NEXT_ROW(next32)
	STORE(0, Y0); STORE(32, Y1); STORE(64, Y2); STORE(96, Y3)
	STORE(128, Y4); STORE(160, Y5); STORE(192, Y6); STORE(224, Y7)
	ADDQ         $256, DI
	ADDQ         $256, DX
	SUBQ         $32, CX
	JMP          strip

next16:
	VBROADCASTSD (R10), Y8
	ADD(0, Y0); ADD(32, Y1); ADD(64, Y2); ADD(96, Y3)
	NEXT_ROW(next16)
	STORE(0, Y0); STORE(32, Y1); STORE(64, Y2); STORE(96, Y3)
	ADDQ         $128, DI
	ADDQ         $128, DX
	SUBQ         $16, CX
	JMP          strip

last16:
	VBROADCASTSD (R10), Y8
	ADD(0, Y0); ADD(32, Y1); ADD(64, Y2); ADD_LAST(96, Y3)
	NEXT_ROW(last16)
	STORE(0, Y0); STORE(32, Y1); STORE(64, Y2); STORE_LAST(96, Y3)
	VZEROUPPER
	RET

last12:
	VBROADCASTSD (R10), Y8
	ADD(0, Y0); ADD(32, Y1); ADD_LAST(64, Y2)
	NEXT_ROW(last12)
	STORE(0, Y0); STORE(32, Y1); STORE_LAST(64, Y2)
	VZEROUPPER
	RET

last8:
	VBROADCASTSD (R10), Y8
	ADD(0, Y0); ADD_LAST(32, Y1)
	NEXT_ROW(last8)
	STORE(0, Y0); STORE_LAST(32, Y1)
	VZEROUPPER
	RET

last4:
	VBROADCASTSD (R10), Y8
	ADD_LAST(0, Y0)
	NEXT_ROW(last4)
	STORE_LAST(0, Y0)
	VZEROUPPER
	RET
