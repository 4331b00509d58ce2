//go:build !purego

// Two versions of multiplyPlain. In Go's assembly the last operand receives the result.
// Both keep a 32-bit sum for each token and output in registers, and take four inputs a turn.
//
//	SI  the first token's next inputs     CX  the number of inputs, and R8 three times that
//	BX  the panel, and R9 its next weights
//	DI  the next token's outputs          DX  the bytes from one token's outputs to the next's
//	AX  the scales                        R10 the turns that are left
//	R11 what to fetch ahead

#include "go_asm.h"
#include "textflag.h"

#define PREPARE \
	SHLQ $2, DX                      \
	SHRQ $2, CX                      \
	LEAQ (CX)(CX*2), R8              \
	LEAQ const_panelWeights(BX), R9  \
	MOVQ CX, R10                     \
	SHRQ $2, R10                     \
	ADDQ BX, R11

// VNNI works on four panels. R12 is the size of one, and R13 of three.
#define LOAD_PANELS(offset, base, a, b, c, d) \
	VMOVDQU32 offset(base), a        \
	VMOVDQU32 offset(base)(R12*1), b \
	VMOVDQU32 offset(base)(R12*2), c \
	VMOVDQU32 offset(base)(R13*1), d

// A token's sums start at -zero times the sums of the weights, which are in Z16 to Z19.
#define VNNI_START(token, a, b, c, d) \
	MOVL         (token*scale__size+scale_zero)(AX), R14 \
	NEGL         R14         \
	VPBROADCASTD R14, Z20    \
	VPMULLD      Z16, Z20, a \
	VPMULLD      Z17, Z20, b \
	VPMULLD      Z18, Z20, c \
	VPMULLD      Z19, Z20, d

// VPDPBUSD multiplies 64 unsigned bytes by 64 signed ones, and adds each four products to a sum.
#define VNNI_ADD(inputs, a, b, c, d) \
	VPBROADCASTD inputs, Z20 \
	VPDPBUSD     Z16, Z20, a \
	VPDPBUSD     Z17, Z20, b \
	VPDPBUSD     Z18, Z20, c \
	VPDPBUSD     Z19, Z20, d

// This is scaleBack, for a register of sums.
#define SCALE_BACK(sums, weightSteps, tokenStep, biases, to) \
	VCVTDQ2PS   sums, sums              \
	VMULPS      weightSteps, sums, sums \
	VFMADD213PS biases, tokenStep, sums \
	VMOVUPS     sums, to

#define VNNI_FINISH(token, a, b, c, d) \
	VBROADCASTSS (token*scale__size+scale_step)(AX), Z20 \
	SCALE_BACK(a, Z16, Z20, Z24, (DI))    \
	SCALE_BACK(b, Z17, Z20, Z25, 64(DI))  \
	SCALE_BACK(c, Z18, Z20, Z26, 128(DI)) \
	SCALE_BACK(d, Z19, Z20, Z27, 192(DI)) \
	ADDQ         DX, DI

TEXT ·multiplyVNNI(SB), NOSPLIT, $0-104
	MOVQ out_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ in_base+32(FP), SI
	MOVQ in_len+40(FP), CX
	MOVQ scales_base+56(FP), AX
	MOVQ panels_base+80(FP), BX
	MOVQ panels_len+88(FP), R12
	MOVQ ahead+96(FP), R11
	PREPARE
	SHRQ $2, R12
	LEAQ (R12)(R12*2), R13

	LOAD_PANELS(const_panelSums, BX, Z16, Z17, Z18, Z19)
	VNNI_START(0, Z0, Z1, Z2, Z3)
	VNNI_START(1, Z4, Z5, Z6, Z7)
	VNNI_START(2, Z8, Z9, Z10, Z11)
	VNNI_START(3, Z12, Z13, Z14, Z15)

	MOVQ    scales_len+64(FP), R14
	PCALIGN $64

turn:
	LOAD_PANELS(0, R9, Z16, Z17, Z18, Z19)
	PREFETCHT1 (R11)
	VNNI_ADD((SI), Z0, Z1, Z2, Z3)
	VNNI_ADD((SI)(CX*1), Z4, Z5, Z6, Z7)
	CMPQ R14, $2
	JLE  added // the other two tokens are not needed
	VNNI_ADD((SI)(CX*2), Z8, Z9, Z10, Z11)
	VNNI_ADD((SI)(R8*1), Z12, Z13, Z14, Z15)

added:
	ADDQ $4, SI
	ADDQ $64, R9
	ADDQ $64, R11
	DECQ R10
	JNZ  turn

	LOAD_PANELS(const_panelSteps, BX, Z16, Z17, Z18, Z19)
	LOAD_PANELS(const_panelBiases, BX, Z24, Z25, Z26, Z27)
	VNNI_FINISH(0, Z0, Z1, Z2, Z3)
	VNNI_FINISH(1, Z4, Z5, Z6, Z7)
	VNNI_FINISH(2, Z8, Z9, Z10, Z11)
	VNNI_FINISH(3, Z12, Z13, Z14, Z15)
	VZEROUPPER
	RET

// AVX2 works on one panel, in two halves. Its VPMADDUBSW adds two products in 16 bits, and
// 2*255*127 does not fit there. So 128 is taken from each input, and its sign is moved to the
// weight, which leaves at most 2*128*127. The sums start higher to make up for the 128.
#define AVX2_START(token, a, b) \
	VPBROADCASTD (token*scale__size+scale_zero)(AX), Y10 \
	VPSUBD       Y10, Y11, Y10 \
	VPMULLD      Y8, Y10, a    \
	VPMULLD      Y9, Y10, b

// Y10 holds the signed inputs, Y11 their sizes, and Y14 ones, with which VPMADDWD adds pairs.
#define AVX2_HALF(weights, sums) \
	VPSIGNB    Y10, weights, Y12 \
	VPMADDUBSW Y12, Y11, Y12     \
	VPMADDWD   Y14, Y12, Y12     \
	VPADDD     Y12, sums, sums

#define AVX2_ADD(inputs, a, b) \
	VPBROADCASTD inputs, Y10   \
	VPXOR        Y13, Y10, Y10 \
	VPABSB       Y10, Y11      \
	AVX2_HALF(Y8, a)           \
	AVX2_HALF(Y9, b)

#define AVX2_FINISH(token, a, b) \
	VBROADCASTSS (token*scale__size+scale_step)(AX), Y10                           \
	SCALE_BACK(a, const_panelSteps(BX), Y10, const_panelBiases(BX), (DI))          \
	SCALE_BACK(b, const_panelSteps+32(BX), Y10, const_panelBiases+32(BX), 32(DI))  \
	ADDQ         DX, DI

#define FILL(value, x, y) \
	MOVL         $value, R12 \
	VMOVD        R12, x      \
	VPBROADCASTD x, y

TEXT ·multiplyAVX2(SB), NOSPLIT, $0-104
	MOVQ out_base+0(FP), DI
	MOVQ stride+24(FP), DX
	MOVQ in_base+32(FP), SI
	MOVQ in_len+40(FP), CX
	MOVQ scales_base+56(FP), AX
	MOVQ panels_base+80(FP), BX
	MOVQ ahead+96(FP), R11
	PREPARE
	FILL(128, X11, Y11)
	FILL(0x80808080, X13, Y13)
	FILL(0x00010001, X14, Y14)

	VMOVDQU const_panelSums(BX), Y8
	VMOVDQU const_panelSums+32(BX), Y9
	AVX2_START(0, Y0, Y1)
	AVX2_START(1, Y2, Y3)
	AVX2_START(2, Y4, Y5)
	AVX2_START(3, Y6, Y7)

turn:
	VMOVDQU    (R9), Y8
	VMOVDQU    32(R9), Y9
	PREFETCHT1 (R11)
	AVX2_ADD((SI), Y0, Y1)
	AVX2_ADD((SI)(CX*1), Y2, Y3)
	AVX2_ADD((SI)(CX*2), Y4, Y5)
	AVX2_ADD((SI)(R8*1), Y6, Y7)
	ADDQ $4, SI
	ADDQ $64, R9
	ADDQ $16, R11
	DECQ R10
	JNZ  turn

	AVX2_FINISH(0, Y0, Y1)
	AVX2_FINISH(1, Y2, Y3)
	AVX2_FINISH(2, Y4, Y5)
	AVX2_FINISH(3, Y6, Y7)
	VZEROUPPER
	RET
