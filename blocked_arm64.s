//go:build !purego && !race

// The NEON kernel. blocked_generic.go describes the layout, and is the reference.
// A vector holds four lanes, so each step is done for lanes 0–3 (a) and lanes 4–7 (b).

#include "go_asm.h"
#include "textflag.h"
#include "neon_arm64.h"

#define arr    R0
#define keys   R1
#define later  R2
#define out    R3
#define left   R4
#define count  R5
#define base   R6
#define blocks R7
#define msk    R8
#define key    R9
#define block  R10
#define tmp    R11
#define seven  R12

// Vector registers go by number in the macros of neon_arm64.h, and by name in loads and stores.
#define low_a    0
#define low_b    1
#define high_a   2
#define high_b   3
#define BLOCK    [V0.S4, V1.S4, V2.S4, V3.S4]
#define used_a 4
#define used_b 5
#define LANE_MASK   [V4.S4, V5.S4]
#define x        6
#define X        F6
#define miss     7
#define MISS     F7
#define miss_b   16
#define miss_1   17
#define bit      18
#define word     19
#define was_low_a  20
#define was_low_b  21
#define was_high_a 22
#define was_high_b 23
#define OLD_BLOCK  [V20.S4, V21.S4, V22.S4, V23.S4]
#define salts0_a 24
#define salts0_b 25
#define salts1_a 26
#define salts1_b 27
#define SALTS    [V24.S4, V25.S4, V26.S4, V27.S4]
#define ones     28
#define ONES     V28.S4
#define c31      29 // only probes use c31, and only inserts c32
#define c32      29
#define CONSTANT V29.S4

#define LOAD_ARRAY(constant) \
	MOVD blockArray_data(arr), base     \
	MOVD blockArray_blocks(arr), blocks \
	MOVD blockArray_laneMask(arr), msk  \
	MOVD $7, seven                      \
	MOVD $·salts(SB), tmp               \
	VLD1 (tmp), SALTS                   \
	MOVW $constant, tmp                 \
	VDUP tmp, CONSTANT

#define IF_TWO_LAYERS(label) \
	MOVD blockArray_k(arr), tmp \
	CMP  $const_lanes, tmp      \
	BHI  label

#define LOAD_SECOND_LAYER \
	MOVW $1, tmp \
	VDUP tmp, ONES

// block = base + 64 × the high half of key × blocks
#define FIND_BLOCK \
	UMULH key, blocks, block \
	ADD   block<<6, base, block

#define PREFETCH_NEXT(from) \
	MOVD.P 8(from), key \
	FIND_BLOCK          \
	PRFM   (block), PLDL1KEEP

// The lane mask starts at word ^x mod 8
#define LOAD_BLOCK \
	FIND_BLOCK            \
	BIC  key, seven, tmp  \
	ADD  tmp<<2, msk, tmp \
	VLD1 (tmp), LANE_MASK \
	VLD1 (block), BLOCK

// p = x × salt; dst = lanes << (p>>26 mod 32), less the bits of (p>>31 ? high : low)
#define MISSING(salts, lanes, low, high, dst) \
	MUL4(salts, x, bit)    \
	CMLT4(bit, word)       \
	BSL4(high, low, word)  \
	USHR26(bit, bit)       \
	AND4(bit, c31, bit)    \
	USHL4(lanes, bit, dst) \
	BIC4(dst, word, dst)

// tmp = 1 if no bit is missing, else 0
#define VERDICT \
	ORR4(miss, miss_b, miss) \
	UMAXP4(miss, miss, miss) \
	FMOVD MISS, tmp          \
	CMP   $0, tmp            \
	CSET  EQ, tmp

#define PROBE_ONE_LAYER \
	LOAD_BLOCK                                       \
	MISSING(salts0_a, used_a, low_a, high_a, miss)   \
	MISSING(salts0_b, used_b, low_b, high_b, miss_b) \
	VERDICT

#define PROBE_TWO_LAYERS \
	LOAD_BLOCK                                       \
	MISSING(salts0_a, ones, low_a, high_a, miss)     \
	MISSING(salts0_b, ones, low_b, high_b, miss_b)   \
	MISSING(salts1_a, used_a, low_a, high_a, miss_1) \
	ORR4(miss, miss_1, miss)                         \
	MISSING(salts1_b, used_b, low_b, high_b, miss_1) \
	ORR4(miss_b, miss_1, miss_b)                     \
	VERDICT

// b = x × salt >> 26; low |= lanes << b; high |= lanes << (b xor 32)
#define SET_BITS(salts, lanes, low, high) \
	MUL4(salts, x, bit)     \
	USHR26(bit, bit)        \
	USHL4(lanes, bit, word) \
	ORR4(low, word, low)    \
	EOR4(bit, c32, bit)     \
	USHL4(lanes, bit, word) \
	ORR4(high, word, high)

#define SET_ONE_LAYER \
	SET_BITS(salts0_a, used_a, low_a, high_a) \
	SET_BITS(salts0_b, used_b, low_b, high_b)

#define SET_TWO_LAYERS \
	SET_BITS(salts0_a, ones, low_a, high_a)   \
	SET_BITS(salts0_b, ones, low_b, high_b)   \
	SET_BITS(salts1_a, used_a, low_a, high_a) \
	SET_BITS(salts1_b, used_b, low_b, high_b)

#define INSERT(SET) \
	LOAD_BLOCK \
	SET        \
	VST1 BLOCK, (block)

// The same, and tmp = 1 if that has changed nothing.
#define TEST_AND_INSERT(SET) \
	LOAD_BLOCK                       \
	VLD1 (block), OLD_BLOCK          \
	SET                              \
	VST1 BLOCK, (block)              \
	EOR4(low_a, was_low_a, miss)     \
	EOR4(low_b, was_low_b, miss_b)   \
	EOR4(high_a, was_high_a, miss_1) \
	EOR4(high_b, was_high_b, word)   \
	ORR4(miss, miss_1, miss)         \
	ORR4(miss_b, word, miss_b)       \
	VERDICT

// x, the hash's low half, is loaded again: a move from key would take a turn in a vector pipe.
#define NEXT_KEY(skip) \
	CBZ    later, skip   \
	PREFETCH_NEXT(later) \
skip:                    \
	FMOVS  (keys), X     \
	MOVD.P 8(keys), key

#define PROBE_RUN(loop, skip, PROBE) \
loop:                  \
	NEXT_KEY(skip)     \
	PROBE              \
	MOVB.P tmp, 1(out) \
	ADD    tmp, count  \
	SUBS   $1, left    \
	BNE    loop

#define INSERT_RUN(loop, skip, SET) \
loop:              \
	NEXT_KEY(skip) \
	INSERT(SET)    \
	SUBS $1, left  \
	BNE  loop

#define TEST_AND_INSERT_RUN(loop, skip, SET) \
loop:                    \
	NEXT_KEY(skip)       \
	TEST_AND_INSERT(SET) \
	MOVB.P tmp, 1(out)   \
	SUBS   $1, left      \
	BNE    loop

// func probeSIMD(t *blockArray, hash uint64) bool
TEXT ·probeSIMD(SB), NOSPLIT, $0-17
	MOVD t+0(FP), arr
	MOVD hash+8(FP), key
	FMOVD hash+8(FP), X
	LOAD_ARRAY(31)
	IF_TWO_LAYERS(two_layers)
	PROBE_ONE_LAYER
	MOVB tmp, ret+16(FP)
	RET

two_layers:
	LOAD_SECOND_LAYER
	PROBE_TWO_LAYERS
	MOVB tmp, ret+16(FP)
	RET

// func insertSIMD(t *blockArray, hash uint64)
TEXT ·insertSIMD(SB), NOSPLIT, $0-16
	MOVD t+0(FP), arr
	MOVD hash+8(FP), key
	FMOVD hash+8(FP), X
	LOAD_ARRAY(32)
	IF_TWO_LAYERS(two_layers)
	INSERT(SET_ONE_LAYER)
	RET

two_layers:
	LOAD_SECOND_LAYER
	INSERT(SET_TWO_LAYERS)
	RET

// func prefetchSIMD(t *blockArray, hashes *uint64, n int)
TEXT ·prefetchSIMD(SB), NOSPLIT, $0-24
	MOVD t+0(FP), arr
	MOVD hashes+8(FP), keys
	MOVD n+16(FP), left
	MOVD blockArray_data(arr), base
	MOVD blockArray_blocks(arr), blocks

loop:
	PREFETCH_NEXT(keys)
	SUBS $1, left
	BNE  loop
	RET

// func probeRunSIMD(t *blockArray, hashes, ahead *uint64, found *bool, n int) int
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-48
	MOVD t+0(FP), arr
	MOVD hashes+8(FP), keys
	MOVD ahead+16(FP), later
	MOVD found+24(FP), out
	MOVD n+32(FP), left
	MOVD ZR, count
	LOAD_ARRAY(31)
	IF_TWO_LAYERS(two_layers)
	PROBE_RUN(loop1, skip1, PROBE_ONE_LAYER)
	MOVD count, ret+40(FP)
	RET

two_layers:
	LOAD_SECOND_LAYER
	PROBE_RUN(loop2, skip2, PROBE_TWO_LAYERS)
	MOVD count, ret+40(FP)
	RET

// func insertRunSIMD(t *blockArray, hashes, ahead *uint64, n int)
TEXT ·insertRunSIMD(SB), NOSPLIT, $0-32
	MOVD t+0(FP), arr
	MOVD hashes+8(FP), keys
	MOVD ahead+16(FP), later
	MOVD n+24(FP), left
	LOAD_ARRAY(32)
	IF_TWO_LAYERS(two_layers)
	INSERT_RUN(loop1, skip1, SET_ONE_LAYER)
	RET

two_layers:
	LOAD_SECOND_LAYER
	INSERT_RUN(loop2, skip2, SET_TWO_LAYERS)
	RET

// func testAndInsertRunSIMD(t *blockArray, hashes, ahead *uint64, found *bool, n int)
TEXT ·testAndInsertRunSIMD(SB), NOSPLIT, $0-40
	MOVD t+0(FP), arr
	MOVD hashes+8(FP), keys
	MOVD ahead+16(FP), later
	MOVD found+24(FP), out
	MOVD n+32(FP), left
	LOAD_ARRAY(32)
	IF_TWO_LAYERS(two_layers)
	TEST_AND_INSERT_RUN(loop1, skip1, SET_ONE_LAYER)
	RET

two_layers:
	LOAD_SECOND_LAYER
	TEST_AND_INSERT_RUN(loop2, skip2, SET_TWO_LAYERS)
	RET
