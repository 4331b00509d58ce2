//go:build !purego

// Two versions of multiplyPlain, which differ only in how they multiply bytes. Both take 16 inputs
// a turn. They multiply signed bytes, so 128 is taken from each input, and the sums start higher
// to make up for it.
//
//	R0       the next token's outputs       R1      the bytes from one token's outputs to the next's
//	R2       the first token's next inputs  R6-R8   those of the other tokens
//	R3       the inputs that are left       R4      the scales
//	R5       the panel                      R9      its next weights
//	V0-V15   the sums, four registers for each token
//	V16-V19  weights                        V20-V23 each token's inputs

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

// A token's sums start at 128-zero times the sums of the weights.
#define START_TOKEN(token) \
	MOVW (token*scale__size+scale_zero)(R4), R10 \
	SUB  R10, R11, R10                           \
	VDUP R10, V20.S4                             \
	MUL_INT4(16, 20, 4*token)                    \
	MUL_INT4(17, 20, 4*token+1)                  \
	MUL_INT4(18, 20, 4*token+2)                  \
	MUL_INT4(19, 20, 4*token+3)

#define START \
	LSL  $2, R1                                 \
	LSR  $2, R3                                 \
	ADD  R3, R2, R6                             \
	ADD  R3, R6, R7                             \
	ADD  R3, R7, R8                             \
	ADD  $const_panelWeights, R5, R9            \
	MOVD $128, R11                              \
	VDUP R11, V31.B16                           \
	ADD  $const_panelSums, R5, R10              \
	VLD1 (R10), [V16.S4, V17.S4, V18.S4, V19.S4] \
	START_TOKEN(0)                              \
	START_TOKEN(1)                              \
	START_TOKEN(2)                              \
	START_TOKEN(3)

// SDOT multiplies four inputs by the weights of four outputs, and adds the products to their sums.
#define WITH_SDOT(token, lane) \
	DOT(20+token, lane, 16, 4*token)   \
	DOT(20+token, lane, 17, 4*token+1) \
	DOT(20+token, lane, 18, 4*token+2) \
	DOT(20+token, lane, 19, 4*token+3)

// Older processors take four steps for that. Two products fit in 16 bits, as no weight is -128.
#define SLOW_DOT(weights, sums) \
	MUL_LOWER_BYTES(24, weights, 25) \
	MUL_UPPER_BYTES(24, weights, 26) \
	PAIR_SHORTS(26, 25, 25)          \
	ADD_PAIRS_TO_INTS(25, sums)

#define WITHOUT_SDOT(token, lane) \
	SPREAD(20+token, lane, 24) \
	SLOW_DOT(16, 4*token)      \
	SLOW_DOT(17, 4*token+1)    \
	SLOW_DOT(18, 4*token+2)    \
	SLOW_DOT(19, 4*token+3)

#define FOUR_INPUTS(METHOD, lane) \
	VLD1.P 64(R9), [V16.B16, V17.B16, V18.B16, V19.B16] \
	METHOD(0, lane) \
	METHOD(1, lane) \
	METHOD(2, lane) \
	METHOD(3, lane)

#define LOAD_INPUTS(from, v) \
	VLD1.P 16(from), [v.B16] \
	VEOR   V31.B16, v.B16, v.B16

#define TURN(METHOD) \
	LOAD_INPUTS(R2, V20)   \
	LOAD_INPUTS(R6, V21)   \
	LOAD_INPUTS(R7, V22)   \
	LOAD_INPUTS(R8, V23)   \
	FOUR_INPUTS(METHOD, 0) \
	FOUR_INPUTS(METHOD, 1) \
	FOUR_INPUTS(METHOD, 2) \
	FOUR_INPUTS(METHOD, 3)

// This is scaleBack. V16 to V19 hold the weights' steps, V20 to V23 the biases, and V24 the token's step.
#define SCALE_BACK(token, i) \
	TO_FLOAT4(4*token+i, 25) \
	MUL4(16+i, 25, 25)       \
	COPY(20+i, 26+i)         \
	MULADD4(24, 25, 26+i)

#define FINISH_TOKEN(token) \
	MOVWU (token*scale__size+scale_step)(R4), R10 \
	VDUP  R10, V24.S4                             \
	SCALE_BACK(token, 0)                          \
	SCALE_BACK(token, 1)                          \
	SCALE_BACK(token, 2)                          \
	SCALE_BACK(token, 3)                          \
	VST1  [V26.S4, V27.S4, V28.S4, V29.S4], (R0)  \
	ADD   R1, R0

#define FINISH \
	ADD  $const_panelSteps, R5, R10              \
	VLD1 (R10), [V16.S4, V17.S4, V18.S4, V19.S4] \
	ADD  $const_panelBiases, R5, R10             \
	VLD1 (R10), [V20.S4, V21.S4, V22.S4, V23.S4] \
	FINISH_TOKEN(0)                              \
	FINISH_TOKEN(1)                              \
	FINISH_TOKEN(2)                              \
	FINISH_TOKEN(3)

TEXT ·multiplySDOT(SB), NOSPLIT, $0-104
	MOVD out_base+0(FP), R0
	MOVD stride+24(FP), R1
	MOVD in_base+32(FP), R2
	MOVD in_len+40(FP), R3
	MOVD scales_base+56(FP), R4
	MOVD panels_base+80(FP), R5
	START

turn:
	TURN(WITH_SDOT)
	SUBS $16, R3
	BGT  turn
	FINISH
	RET

TEXT ·multiplyNEON(SB), NOSPLIT, $0-104
	MOVD out_base+0(FP), R0
	MOVD stride+24(FP), R1
	MOVD in_base+32(FP), R2
	MOVD in_len+40(FP), R3
	MOVD scales_base+56(FP), R4
	MOVD panels_base+80(FP), R5
	START

turn:
	TURN(WITHOUT_SDOT)
	SUBS $16, R3
	BGT  turn
	FINISH
	RET
