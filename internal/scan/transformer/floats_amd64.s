//go:build !purego

// The kernels for floats, in AVX2. kernels.go says what each does. A Y register holds eight
// floats, and the X register of the same number is its lower half. The last operand receives the
// result: VFMADD213PS c, b, a is a = a*b + c, and VFMADD231PS c, b, a is a += b*c.

#include "go_asm.h"
#include "textflag.h"

// ACROSS combines the lanes of y, and leaves the result in all of them.
#define ACROSS(OP, y, spare) \
	VPERM2F128 $1, y, y, spare \
	OP         spare, y, y     \
	VPERMILPS  $0x4e, y, spare \
	OP         spare, y, y     \
	VPERMILPS  $0xb1, y, spare \
	OP         spare, y, y

TEXT ·boundsAVX2(SB), NOSPLIT, $0-32
	MOVQ   values_base+0(FP), SI
	MOVQ   values_len+8(FP), CX
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1

next:
	VMOVUPS (SI), Y2
	VMOVUPS 32(SI), Y3
	VMINPS  64(SI), Y2, Y4
	VMINPS  96(SI), Y3, Y5
	VMINPS  Y4, Y5, Y4
	VMINPS  Y4, Y0, Y0
	VMAXPS  64(SI), Y2, Y4
	VMAXPS  96(SI), Y3, Y5
	VMAXPS  Y4, Y5, Y4
	VMAXPS  Y4, Y1, Y1
	ADDQ    $128, SI
	SUBQ    $32, CX
	JG      next

	ACROSS(VMINPS, Y0, Y2)
	ACROSS(VMAXPS, Y1, Y2)
	VMOVSS X0, low+24(FP)
	VMOVSS X1, high+28(FP)
	VZEROUPPER
	RET

#define ROUND(from, y) \
	VMULPS    from, Y4, y \
	VCVTPS2DQ y, y        \
	VPADDD    Y5, y, y

TEXT ·roundAVX2(SB), NOSPLIT, $0-56
	MOVQ         out_base+0(FP), DI
	MOVQ         values_base+24(FP), SI
	MOVQ         values_len+32(FP), CX
	VBROADCASTSS factor+48(FP), Y4
	MOVL         zero+52(FP), AX
	VMOVD        AX, X5
	VPBROADCASTD X5, Y5

	// Packing works within each half of a register. This order puts the groups of four back.
	MOVQ      $0x0703060205010400, AX
	VMOVQ     AX, X6
	VPMOVZXBD X6, Y6

next:
	ROUND((SI), Y0)
	ROUND(32(SI), Y1)
	ROUND(64(SI), Y2)
	ROUND(96(SI), Y3)
	VPACKSSDW Y1, Y0, Y0
	VPACKSSDW Y3, Y2, Y2
	VPACKUSWB Y2, Y0, Y0 // keeps each within 0 to 255
	VPERMD    Y0, Y6, Y0
	VMOVDQU   Y0, (DI)
	ADDQ      $128, SI
	ADDQ      $32, DI
	SUBQ      $32, CX
	JG        next
	VZEROUPPER
	RET

// Two rows are mixed at once, in Y0 to Y3 and Y4 to Y7. Y8 and Y9 hold their shares of a part.
#define MIX(offset, first, second) \
	VMOVUPS     offset(R12), Y10 \
	VFMADD231PS Y10, Y8, first   \
	VFMADD231PS Y10, Y9, second

#define CLEAR(first, second) \
	VXORPS first, first, first \
	VXORPS second, second, second

#define STORE(offset, first, second) \
	VMOVUPS first, offset(DI) \
	VMOVUPS second, offset(DI)(R8*4)

TEXT ·mixAVX2(SB), NOSPLIT, $0-112
	MOVQ out_base+0(FP), DI
	MOVQ outStride+24(FP), R8
	MOVQ shares_base+32(FP), SI
	MOVQ shareStride+56(FP), R9
	MOVQ partStride+88(FP), R10
	MOVQ rows+96(FP), DX
	JMP  more

pair:
	CLEAR(Y0, Y4)
	CLEAR(Y1, Y5)
	CLEAR(Y2, Y6)
	CLEAR(Y3, Y7)
	MOVQ SI, R11
	MOVQ parts_base+64(FP), R12
	MOVQ count+104(FP), CX

part:
	VBROADCASTSS (R11), Y8
	VBROADCASTSS (R11)(R9*4), Y9
	MIX(0, Y0, Y4)
	MIX(32, Y1, Y5)
	MIX(64, Y2, Y6)
	MIX(96, Y3, Y7)
	ADDQ         $4, R11
	LEAQ         (R12)(R10*4), R12
	DECQ         CX
	JG           part

	STORE(0, Y0, Y4)
	STORE(32, Y1, Y5)
	STORE(64, Y2, Y6)
	STORE(96, Y3, Y7)
	LEAQ (DI)(R8*8), DI
	LEAQ (SI)(R9*8), SI

more:
	SUBQ $2, DX
	JGE  pair
	VZEROUPPER
	RET

TEXT ·softmaxAVX2(SB), NOSPLIT, $0-24
	MOVQ    values_base+0(FP), SI
	MOVQ    values_len+8(FP), CX
	VMOVUPS (SI), Y0
	XORQ    AX, AX

highest:
	VMAXPS (SI)(AX*4), Y0, Y0
	ADDQ   $8, AX
	CMPQ   AX, CX
	JL     highest
	ACROSS(VMAXPS, Y0, Y1)

	VBROADCASTSS ·lowestExponent(SB), Y6
	VBROADCASTSS ·log2E(SB), Y7
	VBROADCASTSS ·powerTerms+0(SB), Y8
	VBROADCASTSS ·powerTerms+4(SB), Y9
	VBROADCASTSS ·powerTerms+8(SB), Y10
	VBROADCASTSS ·powerTerms+12(SB), Y11
	VBROADCASTSS ·powerTerms+16(SB), Y12
	VBROADCASTSS ·powerTerms+20(SB), Y13
	VXORPS       Y1, Y1, Y1 // the sum
	XORQ   AX, AX

power:
	VMOVUPS     (SI)(AX*4), Y2
	VSUBPS      Y0, Y2, Y2
	VMAXPS      Y2, Y6, Y2
	VMULPS      Y7, Y2, Y2
	VCVTPS2DQ   Y2, Y3         // n
	VCVTDQ2PS   Y3, Y4
	VSUBPS      Y4, Y2, Y2     // f
	VMOVAPS     Y13, Y4
	VFMADD213PS Y12, Y2, Y4
	VFMADD213PS Y11, Y2, Y4
	VFMADD213PS Y10, Y2, Y4
	VFMADD213PS Y9, Y2, Y4
	VFMADD213PS Y8, Y2, Y4
	VPSLLD      $23, Y3, Y3
	VPADDD      Y3, Y4, Y4
	VMOVUPS     Y4, (SI)(AX*4)
	VADDPS      Y4, Y1, Y1
	ADDQ        $8, AX
	CMPQ        AX, CX
	JL          power

	ACROSS(VADDPS, Y1, Y2)
	VDIVPS Y1, Y8, Y1

divide:
	VMULPS  (SI), Y1, Y2
	VMOVUPS Y2, (SI)
	ADDQ    $32, SI
	SUBQ    $8, CX
	JG      divide
	VZEROUPPER
	RET

// Each step of gelu waits for the one before, so three vectors go through the steps side by
// side: x is in Y0 to Y2, and the polynomial in Y3 to Y5.
#define GELU_START(offset, x, p) \
	VANDPS  offset(SI), Y6, x \
	VMINPS  Y7, x, x          \
	VMOVAPS Y14, p

#define GELU_TERM(term) \
	VFMADD213PS term, Y0, Y3 \
	VFMADD213PS term, Y1, Y4 \
	VFMADD213PS term, Y2, Y5

#define GELU_SQUARE \
	VMULPS Y3, Y3, Y3 \
	VMULPS Y4, Y4, Y4 \
	VMULPS Y5, Y5, Y5

#define GELU_FINISH(offset, x, p) \
	VDIVPS  p, x, p           \
	VMAXPS  offset(SI), Y15, x \
	VSUBPS  p, x, x           \
	VMOVUPS x, offset(SI)

TEXT ·geluAVX2(SB), NOSPLIT, $0-24
	MOVQ         values_base+0(FP), SI
	MOVQ         values_len+8(FP), CX
	VPCMPEQD     Y6, Y6, Y6
	VPSRLD       $1, Y6, Y6             // every bit but the sign
	VBROADCASTSS ·geluLimit(SB), Y7
	VBROADCASTSS ·geluTerms+0(SB), Y8
	VBROADCASTSS ·geluTerms+4(SB), Y9
	VBROADCASTSS ·geluTerms+8(SB), Y10
	VBROADCASTSS ·geluTerms+12(SB), Y11
	VBROADCASTSS ·geluTerms+16(SB), Y12
	VBROADCASTSS ·geluTerms+20(SB), Y13
	VBROADCASTSS ·geluTerms+24(SB), Y14
	VXORPS       Y15, Y15, Y15
	JMP          more

next:
	GELU_START(0, Y0, Y3)
	GELU_START(32, Y1, Y4)
	GELU_START(64, Y2, Y5)
	GELU_TERM(Y13)
	GELU_TERM(Y12)
	GELU_TERM(Y11)
	GELU_TERM(Y10)
	GELU_TERM(Y9)
	GELU_TERM(Y8)
	GELU_SQUARE
	GELU_SQUARE
	GELU_SQUARE
	GELU_SQUARE
	GELU_FINISH(0, Y0, Y3)
	GELU_FINISH(32, Y1, Y4)
	GELU_FINISH(64, Y2, Y5)
	ADDQ $96, SI

more:
	SUBQ $24, CX
	JGE  next
	VZEROUPPER
	RET

// These take eight values of the state to y, and put them back changed.
#define ADD_CHANGE(offset, y) \
	VMOVUPS offset(DI)(AX*4), y    \
	VADDPS  offset(SI)(AX*4), y, y \
	VMOVUPS y, offset(DI)(AX*4)

#define CENTER_AND_SQUARE(offset, y) \
	VMOVUPS offset(DI)(AX*4), y \
	VSUBPS  Y0, y, y            \
	VMOVUPS y, offset(DI)(AX*4) \
	VMULPS  y, y, y

// SUM_FOUR does one of those for 32 values. It adds by pairs, so that the additions overlap.
#define SUM_FOUR(STEP, sum) \
	STEP(0, Y5)         \
	STEP(32, Y6)        \
	STEP(64, Y7)        \
	STEP(96, Y8)        \
	VADDPS Y5, Y6, Y6   \
	VADDPS Y7, Y8, Y8   \
	VADDPS Y6, Y8, Y8   \
	VADDPS Y8, sum, sum \
	ADDQ   $32, AX

TEXT ·normalizeAVX2(SB), NOSPLIT, $0-32
	MOVQ         state+0(FP), DI
	MOVQ         change+8(FP), SI
	MOVQ         norm_base+16(FP), BX
	MOVL         $const_Width, AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4
	VCVTDQ2PS    Y4, Y4
	VXORPS       Y0, Y0, Y0
	XORQ         AX, AX

add:
	SUM_FOUR(ADD_CHANGE, Y0)
	CMPQ   AX, $const_Width
	JL     add
	ACROSS(VADDPS, Y0, Y2)
	VDIVPS Y4, Y0, Y0 // the mean
	VXORPS Y1, Y1, Y1
	XORQ   AX, AX

center:
	SUM_FOUR(CENTER_AND_SQUARE, Y1)
	CMPQ         AX, $const_Width
	JL           center
	ACROSS(VADDPS, Y1, Y2)
	VDIVPS       Y4, Y1, Y1 // the variance
	VBROADCASTSS ·epsilon(SB), Y2
	VADDPS       Y2, Y1, Y1
	VSQRTPS      Y1, Y1
	VDIVPS       Y4, Y4, Y2 // one
	VDIVPS       Y1, Y2, Y1
	XORQ         AX, AX

apply:
	VMULPS      (DI)(AX*4), Y1, Y2
	VMOVUPS     (BX)(AX*4), Y3
	VFMADD213PS (4*const_Width)(BX)(AX*4), Y3, Y2
	VMOVUPS     Y2, (DI)(AX*4)
	ADDQ        $8, AX
	CMPQ        AX, $const_Width
	JL          apply
	VZEROUPPER
	RET
