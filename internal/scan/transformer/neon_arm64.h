// NEON instructions that Go's assembler lacks, or that macros need with numbers for registers.
// The operands are numbers of V registers, in Go's order: the last one receives the result,
// so SUB4(1, 2, 3) is V3 = V2 - V1. The codes are those of Arm's reference manual.
#define NEON(code, m, n, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))

// On four floats. MULADD4 adds the product to its last operand.
#define ADD4(m, n, d)    NEON(0x4e20d400, m, n, d) // FADD
#define SUB4(m, n, d)    NEON(0x4ea0d400, m, n, d) // FSUB
#define MUL4(m, n, d)    NEON(0x6e20dc00, m, n, d) // FMUL
#define MULADD4(m, n, d) NEON(0x4e20cc00, m, n, d) // FMLA
#define DIV4(m, n, d)    NEON(0x6e20fc00, m, n, d) // FDIV
#define MAX4(m, n, d)    NEON(0x4e20f400, m, n, d) // FMAX
#define MIN4(m, n, d)    NEON(0x4ea0f400, m, n, d) // FMIN
#define ABS4(n, d)       NEON(0x4ea0f800, 0, n, d) // FABS
#define SQRT4(n, d)      NEON(0x6ea1f800, 0, n, d) // FSQRT
#define TO_INT4(n, d)    NEON(0x4e21a800, 0, n, d) // FCVTNS, to the nearest
#define TO_FLOAT4(n, d)  NEON(0x4e21d800, 0, n, d) // SCVTF
#define COPY(n, d)       NEON(0x4ea01c00, n, n, d) // ORR

// These combine a register's four floats by pairs, twice, which leaves the result in every lane.
#define ADD_ACROSS(d) NEON(0x6e20d400, d, d, d); NEON(0x6e20d400, d, d, d) // FADDP
#define MAX_ACROSS(d) NEON(0x6e20f400, d, d, d); NEON(0x6e20f400, d, d, d) // FMAXP
#define MIN_ACROSS(d) NEON(0x6ea0f400, d, d, d); NEON(0x6ea0f400, d, d, d) // FMINP

// On integers.
#define MUL_INT4(m, n, d)          NEON(0x4ea09c00, m, n, d) // MUL
#define SPREAD(n, lane, d)         NEON(0x4e040400 | (lane)<<19, 0, n, d) // DUP, of a 32-bit lane
#define MUL_LOWER_BYTES(m, n, d)   NEON(0x0e20c000, m, n, d) // SMULL
#define MUL_UPPER_BYTES(m, n, d)   NEON(0x4e20c000, m, n, d) // SMULL2
#define PAIR_SHORTS(m, n, d)       NEON(0x4e60bc00, m, n, d) // ADDP: the sums of n's pairs, then of m's
#define ADD_PAIRS_TO_INTS(n, d)    NEON(0x4e606800, 0, n, d) // SADALP
#define DOT(m, lane, n, d)         NEON(0x4f80e000 | ((lane)&1)<<21 | ((lane)>>1)<<11, m, n, d) // SDOT

// These pack two registers into the first, and turn a value that does not fit into the nearest that does.
#define PACK_TO_SHORTS(d, n) NEON(0x0e614800, 0, d, d); NEON(0x4e614800, 0, n, d) // SQXTN
#define PACK_TO_BYTES(d, n)  NEON(0x2e212800, 0, d, d); NEON(0x6e212800, 0, n, d) // SQXTUN
