//go:build !purego && !race

// The NEON form of surveyGeneric, in stats.go, for lanes 0–3 (a) and lanes 4–7 (b).

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

#define result R0
#define block  R1
#define left   R2
#define steps  R3
#define step   R4

#define low_a    0
#define low_b    1
#define high_a   2
#define high_b   3
#define BLOCK    [V0.B16, V1.B16, V2.B16, V3.B16]
#define set_a    4
#define set_b    5
#define pass_a   6
#define pass_b   7
#define SUMS     [V4.S4, V5.S4, V6.S4, V7.S4]
#define share_a  16
#define share_b  17
#define chance_a 18
#define chance_b 19
#define rotated  20

// set += the number of set bits in each lane; share = chance = that number / 64
#define COUNT_LANES(low, high, set, share, chance) \
	CNT16(low, low)       \
	CNT16(high, high)     \
	ADD16(low, high, low) \
	UADDLP16(low, low)    \
	UADDLP8(low, low)     \
	ADD4(set, low, set)   \
	UCVTF64(low, share)   \
	ORR4(share, share, chance)

// func surveySIMD(sums *laneSums, data *byte, n, k int)
TEXT ·surveySIMD(SB), NOSPLIT, $0-32
	MOVD sums+0(FP), result
	MOVD data+8(FP), block
	MOVD n+16(FP), left
	MOVD k+24(FP), steps
	EOR4(set_a, set_a, set_a)
	EOR4(set_b, set_b, set_b)
	EOR4(pass_a, pass_a, pass_a)
	EOR4(pass_b, pass_b, pass_b)

next_block:
	VLD1.P 64(block), BLOCK
	COUNT_LANES(low_a, high_a, set_a, share_a, chance_a)
	COUNT_LANES(low_b, high_b, set_b, share_b, chance_b)
	SUBS $1, steps, step
	BEQ  sum

next_bit:
	EXT1(share_a, share_b, rotated)
	EXT1(share_b, share_a, share_b)
	ORR4(rotated, rotated, share_a)
	FMUL4(chance_a, share_a, chance_a)
	FMUL4(chance_b, share_b, chance_b)
	SUBS $1, step
	BNE  next_bit

sum:
	FADD4(pass_a, chance_a, pass_a)
	FADD4(pass_b, chance_b, pass_b)
	SUBS $1, left
	BNE  next_block

	VST1 SUMS, (result)
	RET
