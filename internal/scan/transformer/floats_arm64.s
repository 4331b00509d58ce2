//go:build !purego

// The kernels for floats, in NEON. kernels.go says what each does. A V register holds four floats.
// VLD1.P and VST1.P move their address on after loading or storing.

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// FILL puts a variable in all lanes.
#define FILL(variable, v) \
	MOVWU variable(SB), R10 \
	VDUP  R10, v.S4

#define CLEAR(v) VEOR v.B16, v.B16, v.B16

// FOLD combines V0 to V3 into a total.
#define FOLD(OP, total) \
	OP(0, 1, 4) \
	OP(2, 3, 5) \
	OP(4, 5, 4) \
	OP(4, total, total)

TEXT ·boundsNEON(SB), NOSPLIT, $0-32
	MOVD values_base+0(FP), R0
	MOVD values_len+8(FP), R1
	CLEAR(V6)
	CLEAR(V7)

next:
	VLD1.P 64(R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	FOLD(MIN4, 6)
	FOLD(MAX4, 7)
	SUBS   $16, R1
	BGT    next

	MIN_ACROSS(6)
	MAX_ACROSS(7)
	FMOVS F6, low+24(FP)
	FMOVS F7, high+28(FP)
	RET

#define ROUND(n, v) \
	MUL4(4, n, n) \
	TO_INT4(n, n) \
	VADD V5.S4, v.S4, v.S4

TEXT ·roundNEON(SB), NOSPLIT, $0-56
	MOVD  out_base+0(FP), R0
	MOVD  values_base+24(FP), R1
	MOVD  values_len+32(FP), R2
	MOVWU factor+48(FP), R10
	VDUP  R10, V4.S4
	MOVW  zero+52(FP), R10
	VDUP  R10, V5.S4

next:
	VLD1.P 64(R1), [V0.S4, V1.S4, V2.S4, V3.S4]
	ROUND(0, V0)
	ROUND(1, V1)
	ROUND(2, V2)
	ROUND(3, V3)
	PACK_TO_SHORTS(0, 1)
	PACK_TO_SHORTS(2, 3)
	PACK_TO_BYTES(0, 2)
	VST1.P [V0.B16], 16(R0)
	SUBS   $16, R2
	BGT    next
	RET

// Two rows are mixed at once, in V0 to V7 and V8 to V15. V16 to V23 hold a part, and V24 and V25
// the rows' shares of it. The first part starts the sums, and the others add to them.
#define MIX_ROW(OP, share, row) \
	OP(share, 16, row)   \
	OP(share, 17, row+1) \
	OP(share, 18, row+2) \
	OP(share, 19, row+3) \
	OP(share, 20, row+4) \
	OP(share, 21, row+5) \
	OP(share, 22, row+6) \
	OP(share, 23, row+7)

#define MIX_PART(OP) \
	VLD1R.P 4(R7), [V24.S4]                          \
	VLD1R.P 4(R8), [V25.S4]                          \
	ADD     $64, R4, R10                             \
	VLD1    (R4), [V16.S4, V17.S4, V18.S4, V19.S4]   \
	VLD1    (R10), [V20.S4, V21.S4, V22.S4, V23.S4]  \
	ADD     R5<<2, R4                                \
	MIX_ROW(OP, 24, 0)                               \
	MIX_ROW(OP, 25, 8)

TEXT ·mixNEON(SB), NOSPLIT, $0-112
	MOVD out_base+0(FP), R0
	MOVD outStride+24(FP), R1
	MOVD shares_base+32(FP), R2
	MOVD shareStride+56(FP), R3
	MOVD partStride+88(FP), R5
	MOVD rows+96(FP), R6
	B    morePairs

pair:
	MOVD R2, R7
	ADD  R3<<2, R2, R8
	MOVD parts_base+64(FP), R4
	MOVD count+104(FP), R9
	MIX_PART(MUL4)
	B    moreParts

part:
	MIX_PART(MULADD4)

moreParts:
	SUBS $1, R9
	BGT  part

	MOVD   R0, R10
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R10)
	VST1   [V4.S4, V5.S4, V6.S4, V7.S4], (R10)
	ADD    R1<<2, R0, R10
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], 64(R10)
	VST1   [V12.S4, V13.S4, V14.S4, V15.S4], (R10)
	ADD    R1<<3, R0
	ADD    R3<<3, R2

morePairs:
	SUBS $2, R6
	BGE  pair
	RET

// TERM is one step of a polynomial: next = term + x*last.
#define TERM(term, x, last, next) \
	COPY(term, next) \
	MULADD4(x, last, next)

TEXT ·softmaxNEON(SB), NOSPLIT, $0-24
	MOVD values_base+0(FP), R0
	MOVD values_len+8(FP), R1
	ADD  R1<<2, R0, R1          // the end
	VLD1 (R0), [V0.S4]
	MOVD R0, R2

highest:
	VLD1.P 16(R2), [V2.S4]
	MAX4(2, 0, 0)
	CMP    R1, R2
	BLO    highest
	MAX_ACROSS(0)

	FILL(·lowestExponent, V6)
	FILL(·log2E, V7)
	FILL(·powerTerms+0, V8)
	FILL(·powerTerms+4, V9)
	FILL(·powerTerms+8, V10)
	FILL(·powerTerms+12, V11)
	FILL(·powerTerms+16, V12)
	FILL(·powerTerms+20, V13)
	CLEAR(V1)                 // the sum
	MOVD R0, R2

power:
	VLD1   (R2), [V2.S4]
	SUB4(0, 2, 2)
	MAX4(6, 2, 2)
	MUL4(7, 2, 2)
	TO_INT4(2, 3)        // n
	TO_FLOAT4(3, 4)
	SUB4(4, 2, 2)        // f
	TERM(12, 2, 13, 4)
	TERM(11, 2, 4, 5)
	TERM(10, 2, 5, 4)
	TERM(9, 2, 4, 5)
	TERM(8, 2, 5, 4)
	VSHL   $23, V3.S4, V3.S4
	VADD   V3.S4, V4.S4, V4.S4
	VST1.P [V4.S4], 16(R2)
	ADD4(4, 1, 1)
	CMP    R1, R2
	BLO    power

	ADD_ACROSS(1)
	DIV4(1, 8, 1)

divide:
	VLD1   (R0), [V2.S4]
	MUL4(1, 2, 2)
	VST1.P [V2.S4], 16(R0)
	CMP    R1, R0
	BLO    divide
	RET

// Each step of gelu waits for the one before, so four vectors go through the steps side by side.
// FOUR applies a step to four registers in a row, and FOUR_WITH takes one operand as it is.
#define FOUR(OP, m, n, d)      OP(m, n, d); OP(m+1, n+1, d+1); OP(m+2, n+2, d+2); OP(m+3, n+3, d+3)
#define FOUR_WITH(OP, m, n, d) OP(m, n, d); OP(m, n+1, d+1); OP(m, n+2, d+2); OP(m, n+3, d+3)
#define GELU_TERM(term, last, next) \
	TERM(term, 4, last, next)     \
	TERM(term, 5, last+1, next+1) \
	TERM(term, 6, last+2, next+2) \
	TERM(term, 7, last+3, next+3)

// The values are in V0 to V3, x in V4 to V7, and the polynomial in V8 to V11 and V12 to V15 by turns.
TEXT ·geluNEON(SB), NOSPLIT, $0-24
	MOVD values_base+0(FP), R0
	MOVD values_len+8(FP), R1
	FILL(·geluTerms+0, V16)
	FILL(·geluTerms+4, V17)
	FILL(·geluTerms+8, V18)
	FILL(·geluTerms+12, V19)
	FILL(·geluTerms+16, V20)
	FILL(·geluTerms+20, V21)
	FILL(·geluTerms+24, V22)
	FILL(·geluLimit, V23)
	CLEAR(V24)
	B    more

next:
	VLD1   (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	ABS4(0, 4)
	ABS4(1, 5)
	ABS4(2, 6)
	ABS4(3, 7)
	FOUR_WITH(MIN4, 23, 4, 4)
	FOUR_WITH(MUL4, 22, 4, 12)
	FOUR_WITH(ADD4, 21, 12, 12)
	GELU_TERM(20, 12, 8)
	GELU_TERM(19, 8, 12)
	GELU_TERM(18, 12, 8)
	GELU_TERM(17, 8, 12)
	GELU_TERM(16, 12, 8)
	FOUR(MUL4, 8, 8, 8)
	FOUR(MUL4, 8, 8, 8)
	FOUR(MUL4, 8, 8, 8)
	FOUR(MUL4, 8, 8, 8)
	FOUR(DIV4, 8, 4, 8)
	FOUR_WITH(MAX4, 24, 0, 0)
	FOUR(SUB4, 8, 0, 0)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)

more:
	SUBS $16, R1
	BGE  next
	RET

TEXT ·normalizeNEON(SB), NOSPLIT, $0-32
	MOVD state+0(FP), R0
	MOVD change+8(FP), R1
	MOVD norm_base+16(FP), R2
	ADD  $(4*const_Width), R2, R3 // the biases
	ADD  $(4*const_Width), R0, R4 // the end
	MOVD $const_Width, R10
	VDUP R10, V16.S4
	TO_FLOAT4(16, 16)
	CLEAR(V6)
	MOVD R0, R5

add:
	VLD1   (R5), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R1), [V8.S4, V9.S4, V10.S4, V11.S4]
	FOUR(ADD4, 8, 0, 0)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R5)
	FOLD(ADD4, 6)
	CMP    R4, R5
	BLO    add
	ADD_ACROSS(6)
	DIV4(16, 6, 6) // the mean
	CLEAR(V7)
	MOVD   R0, R5

center:
	VLD1   (R5), [V0.S4, V1.S4, V2.S4, V3.S4]
	FOUR_WITH(SUB4, 6, 0, 0)
	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R5)
	FOUR(MUL4, 0, 0, 0)
	FOLD(ADD4, 7)
	CMP    R4, R5
	BLO    center
	ADD_ACROSS(7)
	DIV4(16, 7, 7)  // the variance
	FILL(·epsilon, V6)
	ADD4(6, 7, 7)
	SQRT4(7, 7)
	DIV4(16, 16, 6) // one
	DIV4(7, 6, 7)

apply:
	VLD1   (R0), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P 64(R2), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P 64(R3), [V12.S4, V13.S4, V14.S4, V15.S4]
	FOUR_WITH(MUL4, 7, 0, 0)
	FOUR(MULADD4, 8, 0, 12)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], 64(R0)
	CMP    R4, R0
	BLO    apply
	RET
