//go:build !purego && !race

// The AVX2 form of surveyGeneric, in stats.go.

#include "go_asm.h"
#include "textflag.h"

#define result AX
#define block  SI
#define left   CX
#define steps  DX
#define step   BX

#define counts    Y0
#define half      Y1
#define upper     Y2
#define share     Y3
#define chance    Y4
#define set       Y5
#define pass      Y6
#define nibbles   Y8
#define low4      Y9
#define byte_ones Y10
#define word_ones Y11
#define per_bit   Y12
#define next_lane Y13

DATA constants<>+0(SB)/8, $0x0302020102010100  // the set bits in 0 to 7
DATA constants<>+8(SB)/8, $0x0403030203020201  // and in 8 to 15
DATA constants<>+16(SB)/8, $0x0007060504030201 // each lane's successor
DATA constants<>+24(SB)/4, $0x0f0f0f0f
DATA constants<>+28(SB)/4, $0x01010101
DATA constants<>+32(SB)/4, $0x00010001
DATA constants<>+36(SB)/4, $0x3c800000         // 1/64
GLOBL constants<>(SB), RODATA|NOPTR, $40

// dst = the number of set bits in each byte at src
#define COUNT_BYTES(src, dst) \
	VMOVDQU src, dst              \
	VPSRLW  $4, dst, upper        \
	VPAND   low4, dst, dst        \
	VPAND   low4, upper, upper    \
	VPSHUFB dst, nibbles, dst     \
	VPSHUFB upper, nibbles, upper \
	VPADDB  upper, dst, dst

// counts = the number of set bits in each lane
#define COUNT_LANES \
	COUNT_BYTES((block), counts)         \
	COUNT_BYTES(32(block), half)         \
	VPADDB     half, counts, counts      \
	VPMADDUBSW byte_ones, counts, counts \
	VPMADDWD   word_ones, counts, counts

// func surveySIMD(sums *laneSums, data *byte, n, k int)
TEXT ·surveySIMD(SB), NOSPLIT, $0-32
	MOVQ sums+0(FP), result
	MOVQ data+8(FP), block
	MOVQ n+16(FP), left
	MOVQ k+24(FP), steps
	VBROADCASTI128 constants<>+0(SB), nibbles
	VPMOVZXBD      constants<>+16(SB), next_lane
	VPBROADCASTD   constants<>+24(SB), low4
	VPBROADCASTD   constants<>+28(SB), byte_ones
	VPBROADCASTD   constants<>+32(SB), word_ones
	VPBROADCASTD   constants<>+36(SB), per_bit
	VPXOR set, set, set
	VPXOR pass, pass, pass

next_block:
	PREFETCHT0 2048(block)
	COUNT_LANES
	VPADDD    counts, set, set
	VCVTDQ2PS counts, share
	VMULPS    per_bit, share, share
	VMOVAPS   share, chance
	MOVQ      steps, step
	DECQ      step
	JZ        sum

next_bit:
	VPERMPS share, next_lane, share
	VMULPS  share, chance, chance
	DECQ    step
	JNZ     next_bit

sum:
	VADDPS chance, pass, pass
	ADDQ   $const_blockBytes, block
	DECQ   left
	JNZ    next_block

	VMOVDQU set, laneSums_set(result)
	VMOVUPS pass, laneSums_pass(result)
	VZEROUPPER
	RET
