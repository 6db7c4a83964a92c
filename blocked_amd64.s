//go:build !purego && !race

// The AVX2 kernel. blocked_generic.go describes the layout, and is the reference.

#include "go_asm.h"
#include "textflag.h"

#define arr    AX
#define block0 BX
#define block1 CX
#define block2 AX // once the array is loaded
#define block3 R12
#define out    R12 // probes have no block3
#define blocks DX // MULX's implicit operand
#define keys   SI
#define later  DI
#define base   R8
#define msk    R9
#define first  R10
#define seven  R11
#define left   R13
#define answer R14 // out, where all four blocks are in use

#define x       Y0
#define bit     Y1
#define low     Y2
#define high    Y3
#define word    Y4
#define word1   Y5
#define miss0   Y6
#define miss1   Y7
#define miss2   Y8
#define miss3   Y9
#define in_use  Y6 // inserts have no miss0
#define verdict X6 // the low half of miss0
#define upper   X7
#define count   X10
#define zero    X11
#define ones    Y12
#define c31     Y13 // probes only
#define c32     Y13 // inserts only
#define salts0  Y14
#define salts1  Y15

DATA constants<>+0(SB)/4, $1
DATA constants<>+4(SB)/4, $31
DATA constants<>+8(SB)/4, $32
DATA constants<>+16(SB)/4, $0x0c080400 // picks the low byte of each of four words
GLOBL constants<>(SB), RODATA|NOPTR, $32

#define LOAD_ARRAY \
	MOVQ    blockArray_data(arr), base     \
	MOVQ    blockArray_blocks(arr), blocks \
	MOVQ    blockArray_laneMask(arr), msk  \
	MOVL    $7, seven                      \
	VMOVDQU ·salts(SB), salts0

#define LOAD_SECOND_LAYER \
	VMOVDQU      ·salts+32(SB), salts1 \
	VPBROADCASTD constants<>+0(SB), ones

// block = 64 × the high half of hash × blocks
#define FIND_BLOCK(hash, block) \
	MULXQ hash, block, block \
	SHLQ  $6, block

#define LOW(block)  (base)(block*1)
#define HIGH(block) 32(base)(block*1)

// To L2, which can wait for more lines at once than L1 can.
#define PREFETCH(hash) \
	FIND_BLOCK(hash, block0) \
	PREFETCHT1 LOW(block0)

// x = the hash's low half, in every lane; first = ^x mod 8, which places the lane mask
#define LOAD_KEY(hash) \
	VPBROADCASTD hash, x \
	MOVL  hash, first    \
	ANDNL seven, first, first

#define LANE_MASK (msk)(first*4)

#define LOAD_BLOCK(hash) \
	FIND_BLOCK(hash, block0) \
	LOAD_KEY(hash)           \
	VMOVDQU LOW(block0), low

// p = x × salt; dst = (p>>31 ? high : low) >> (p>>26 mod 32)
#define SHIFT_DOWN(salts, dst) \
	VPMULLD   salts, x, bit               \
	VBLENDVPS bit, HIGH(block0), low, dst \
	VPSRLD    $26, bit, bit               \
	VPAND     c31, bit, bit               \
	VPSRLVD   bit, dst, dst

// miss = 1 in each lane of the lane mask where the key's bit is clear, and else 0
#define PROBE_ONE_LAYER(hash, miss) \
	LOAD_BLOCK(hash)         \
	SHIFT_DOWN(salts0, word) \
	VPANDN LANE_MASK, word, miss

// The same, for all of layer 0 and the lane mask of layer 1.
#define PROBE_TWO_LAYERS(hash, miss) \
	LOAD_BLOCK(hash)              \
	SHIFT_DOWN(salts0, word)      \
	SHIFT_DOWN(salts1, word1)     \
	VPANDN ones, word, word       \
	VPANDN LANE_MASK, word1, miss \
	VPOR   word, miss, miss

// Packs each of four keys' misses into one word, and stores and counts whether that is 0.
#define STORE_VERDICTS \
	VPACKUSDW    miss1, miss0, miss0                  \
	VPACKUSDW    miss3, miss2, miss2                  \
	VPACKUSWB    miss2, miss0, miss0                  \
	VEXTRACTI128 $1, miss0, upper                     \
	VPOR         upper, verdict, verdict              \
	VPCMPEQD     zero, verdict, verdict               \
	VPSRLD       $31, verdict, verdict                \
	VPADDD       verdict, count, count                \
	VPSHUFB      constants<>+16(SB), verdict, verdict \
	VMOVD        verdict, (out)

// b = x × salt >> 26; lo = lanes << b; hi = lanes << (b xor 32). A shift past 31 gives 0.
#define MASKS(salts, lanes, lo, hi) \
	VPMULLD salts, x, bit  \
	VPSRLD  $26, bit, bit  \
	VPSLLVD bit, lanes, lo \
	VPXOR   c32, bit, bit  \
	VPSLLVD bit, lanes, hi

// low, high = the key's bits
#define BITS_ONE_LAYER(hash) \
	LOAD_KEY(hash)            \
	VMOVDQU LANE_MASK, in_use \
	MASKS(salts0, in_use, low, high)

#define BITS_TWO_LAYERS(hash) \
	LOAD_KEY(hash)                     \
	VMOVDQU LANE_MASK, in_use          \
	MASKS(salts0, ones, low, high)     \
	MASKS(salts1, in_use, word, word1) \
	VPOR    word, low, low             \
	VPOR    word1, high, high

#define OR_INTO(block) \
	VPOR    LOW(block), low, low    \
	VPOR    HIGH(block), high, high \
	VMOVDQU low, LOW(block)         \
	VMOVDQU high, HIGH(block)

// The same, and had = whether the block had all those bits before.
#define TEST_AND_OR_INTO(block, had) \
	VMOVDQU LOW(block), word   \
	VMOVDQU HIGH(block), word1 \
	VPANDN  low, word, miss1   \
	VPANDN  high, word1, miss2 \
	VPOR    word, low, low     \
	VPOR    word1, high, high  \
	VMOVDQU low, LOW(block)    \
	VMOVDQU high, HIGH(block)  \
	VPOR    miss1, miss2, bit  \
	VPTEST  bit, bit           \
	SETEQ   had

#define PREFETCH_FOUR(skip) \
	TESTQ later, later  \
	JZ    skip          \
	PREFETCH(0(later))  \
	PREFETCH(8(later))  \
	PREFETCH(16(later)) \
	PREFETCH(24(later)) \
	ADDQ  $32, later    \
skip:

#define NEXT_FOUR(loop) \
	ADDQ $32, keys \
	SUBQ $4, left  \
	JNZ  loop

#define PROBE_RUN(loop, skip, PROBE) \
	PCALIGN $32            \
loop:                      \
	PREFETCH_FOUR(skip)    \
	PROBE(0(keys), miss0)  \
	PROBE(8(keys), miss1)  \
	PROBE(16(keys), miss2) \
	PROBE(24(keys), miss3) \
	STORE_VERDICTS         \
	ADDQ $4, out           \
	NEXT_FOUR(loop)

// All four addresses come first. Where speculative store bypass is off, as in many
// clouds, each load waits until every earlier store knows its address.
#define FIND_FOUR \
	FIND_BLOCK(0(keys), block0)  \
	FIND_BLOCK(8(keys), block1)  \
	FIND_BLOCK(16(keys), block2) \
	FIND_BLOCK(24(keys), block3)

#define INSERT_RUN(loop, skip, BITS) \
	PCALIGN $32                     \
loop:                               \
	PREFETCH_FOUR(skip)             \
	FIND_FOUR                       \
	BITS(0(keys)); OR_INTO(block0)  \
	BITS(8(keys)); OR_INTO(block1)  \
	BITS(16(keys)); OR_INTO(block2) \
	BITS(24(keys)); OR_INTO(block3) \
	NEXT_FOUR(loop)

// Four keys at a time, and then the rest one by one.
#define TEST_AND_INSERT_RUN(four, skip, rest, BITS) \
	PCALIGN $32                                         \
four:                                                   \
	CMPQ left, $4                                       \
	JLT  rest                                           \
	PREFETCH_FOUR(skip)                                 \
	FIND_FOUR                                           \
	BITS(0(keys)); TEST_AND_OR_INTO(block0, 0(answer))  \
	BITS(8(keys)); TEST_AND_OR_INTO(block1, 1(answer))  \
	BITS(16(keys)); TEST_AND_OR_INTO(block2, 2(answer)) \
	BITS(24(keys)); TEST_AND_OR_INTO(block3, 3(answer)) \
	ADDQ $4, answer                                     \
	NEXT_FOUR(four)                                     \
	JMP  done                                           \
rest:                                                   \
	FIND_BLOCK((keys), block0)                          \
	BITS((keys)); TEST_AND_OR_INTO(block0, (answer))    \
	ADDQ $8, keys                                       \
	INCQ answer                                         \
	DECQ left                                           \
	JNZ  rest

// func probeSIMD(t *blockArray, hash uint64) bool
TEXT ·probeSIMD(SB), NOSPLIT, $0-17
	MOVQ t+0(FP), arr
	LOAD_ARRAY
	VPBROADCASTD constants<>+4(SB), c31
	CMPQ blockArray_k(arr), $const_lanes
	JHI  two_layers
	LOAD_BLOCK(hash+8(FP))
	SHIFT_DOWN(salts0, word)
	VPTEST LANE_MASK, word
	SETCS  ret+16(FP)
	VZEROUPPER
	RET

two_layers:
	LOAD_SECOND_LAYER
	PROBE_TWO_LAYERS(hash+8(FP), miss0)
	VPTEST miss0, miss0
	SETEQ  ret+16(FP)
	VZEROUPPER
	RET

// func insertSIMD(t *blockArray, hash uint64)
TEXT ·insertSIMD(SB), NOSPLIT, $0-16
	MOVQ t+0(FP), arr
	LOAD_ARRAY
	VPBROADCASTD constants<>+8(SB), c32
	FIND_BLOCK(hash+8(FP), block0)
	CMPQ blockArray_k(arr), $const_lanes
	JHI  two_layers
	BITS_ONE_LAYER(hash+8(FP))
	OR_INTO(block0)
	VZEROUPPER
	RET

two_layers:
	LOAD_SECOND_LAYER
	BITS_TWO_LAYERS(hash+8(FP))
	OR_INTO(block0)
	VZEROUPPER
	RET

// func prefetchSIMD(t *blockArray, hashes *uint64, n int)
TEXT ·prefetchSIMD(SB), NOSPLIT, $0-24
	MOVQ t+0(FP), arr
	MOVQ hashes+8(FP), keys
	MOVQ n+16(FP), left
	MOVQ blockArray_data(arr), base
	MOVQ blockArray_blocks(arr), blocks

loop:
	PREFETCH((keys))
	ADDQ $8, keys
	DECQ left
	JNZ  loop
	RET

// func probeRunSIMD(t *blockArray, hashes, ahead *uint64, found *bool, n int) int
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-48
	MOVQ t+0(FP), arr
	MOVQ hashes+8(FP), keys
	MOVQ ahead+16(FP), later
	MOVQ found+24(FP), out
	MOVQ n+32(FP), left
	LOAD_ARRAY
	VPBROADCASTD constants<>+4(SB), c31
	VPXOR count, count, count
	VPXOR zero, zero, zero
	CMPQ blockArray_k(arr), $const_lanes
	JHI  two_layers
	PROBE_RUN(loop1, skip1, PROBE_ONE_LAYER)
	JMP  sum

two_layers:
	LOAD_SECOND_LAYER
	PROBE_RUN(loop2, skip2, PROBE_TWO_LAYERS)

sum:
	VPHADDD zero, count, count
	VPHADDD zero, count, count
	VMOVQ   count, ret+40(FP)
	VZEROUPPER
	RET

// func insertRunSIMD(t *blockArray, hashes, ahead *uint64, n int)
TEXT ·insertRunSIMD(SB), NOSPLIT, $0-32
	MOVQ t+0(FP), arr
	MOVQ hashes+8(FP), keys
	MOVQ ahead+16(FP), later
	MOVQ n+24(FP), left
	LOAD_ARRAY
	VPBROADCASTD constants<>+8(SB), c32
	CMPQ blockArray_k(arr), $const_lanes
	JHI  two_layers
	INSERT_RUN(loop1, skip1, BITS_ONE_LAYER)
	VZEROUPPER
	RET

two_layers:
	LOAD_SECOND_LAYER
	INSERT_RUN(loop2, skip2, BITS_TWO_LAYERS)
	VZEROUPPER
	RET

// func testAndInsertRunSIMD(t *blockArray, hashes, ahead *uint64, found *bool, n int)
TEXT ·testAndInsertRunSIMD(SB), NOSPLIT, $0-40
	MOVQ t+0(FP), arr
	MOVQ hashes+8(FP), keys
	MOVQ ahead+16(FP), later
	MOVQ found+24(FP), answer
	MOVQ n+32(FP), left
	LOAD_ARRAY
	VPBROADCASTD constants<>+8(SB), c32
	CMPQ blockArray_k(arr), $const_lanes
	JHI  two_layers
	TEST_AND_INSERT_RUN(four1, skip1, rest1, BITS_ONE_LAYER)
	JMP  done

two_layers:
	LOAD_SECOND_LAYER
	TEST_AND_INSERT_RUN(four2, skip2, rest2, BITS_TWO_LAYERS)

done:
	VZEROUPPER
	RET
