//go:build !purego && !race

// The AVX2 kernel. blocked_generic.go describes the layout, and is the reference.

#include "go_asm.h"
#include "textflag.h"

#define tab    AX
#define block  BX
#define count  CX
#define blocks DX // MULX's implicit operand
#define keys   SI
#define later  DI
#define base   R8
#define win    R9
#define first  R10
#define seven  R11
#define out    R12
#define i      R13

#define x      Y0
#define bit    Y1
#define low    Y2
#define high   Y3
#define word   Y4
#define word1  Y5
#define in_use Y6
#define ones   Y10
#define c31    Y11
#define c32    Y11 // only inserts use c32, and only probes c31
#define salts0 Y12
#define salts1 Y13

DATA constants<>+0(SB)/4, $1
DATA constants<>+4(SB)/4, $31
DATA constants<>+8(SB)/4, $32
GLOBL constants<>(SB), RODATA|NOPTR, $12

#define LOAD_TABLE \
	MOVQ    table_data(tab), base     \
	MOVQ    table_blocks(tab), blocks \
	MOVQ    table_window(tab), win    \
	MOVL    $7, seven                 \
	VMOVDQU ·salts(SB), salts0

#define LOAD_SECOND_LAYER \
	VMOVDQU      ·salts+32(SB), salts1 \
	VPBROADCASTD constants<>+0(SB), ones

// block = 64 × the high half of hash × blocks
#define FIND_BLOCK(hash) \
	MULXQ hash, block, block \
	SHLQ  $6, block

#define PREFETCH(hash) \
	FIND_BLOCK(hash) \
	PREFETCHT0 (base)(block*1)

// x = the hash's low half, in every lane; first = ^x mod 8, which places the window
#define LOAD_KEY(hash) \
	FIND_BLOCK(hash)     \
	VPBROADCASTD hash, x \
	MOVL  hash, first    \
	ANDNL seven, first, first

#define WINDOW (win)(first*4)
#define LOW    (base)(block*1)
#define HIGH   32(base)(block*1)

// p = x × salt; dst = (p>>31 ? high : low) >> (p>>26 mod 32)
#define SHIFT_DOWN(salts, dst) \
	VPMULLD   salts, x, bit       \
	VBLENDVPS bit, HIGH, low, dst \
	VPSRLD    $26, bit, bit       \
	VPAND     c31, bit, bit       \
	VPSRLVD   bit, dst, dst

// The carry flag is set if the key's bit is set in each lane of the window.
#define PROBE_ONE_LAYER(hash) \
	LOAD_KEY(hash)           \
	VMOVDQU LOW, low         \
	SHIFT_DOWN(salts0, word) \
	VPTEST  WINDOW, word

// The same, for all of layer 0 and the window of layer 1.
#define PROBE_TWO_LAYERS(hash) \
	LOAD_KEY(hash)               \
	VMOVDQU LOW, low             \
	SHIFT_DOWN(salts0, word)     \
	SHIFT_DOWN(salts1, word1)    \
	VPANDN  WINDOW, word1, word1 \
	VPANDN  word, word1, word    \
	VPTEST  ones, word

// b = x × salt >> 26; lo = lanes << b; hi = lanes << (b xor 32). A shift past 31 gives 0.
#define MASKS(salts, lanes, lo, hi) \
	VPMULLD salts, x, bit  \
	VPSRLD  $26, bit, bit  \
	VPSLLVD bit, lanes, lo \
	VPXOR   c32, bit, bit  \
	VPSLLVD bit, lanes, hi

#define OR_INTO_BLOCK \
	VPOR    LOW, low, low    \
	VPOR    HIGH, high, high \
	VMOVDQU low, LOW         \
	VMOVDQU high, HIGH

#define INSERT_ONE_LAYER(hash) \
	LOAD_KEY(hash)                   \
	VMOVDQU WINDOW, in_use           \
	MASKS(salts0, in_use, low, high) \
	OR_INTO_BLOCK

#define INSERT_TWO_LAYERS(hash) \
	LOAD_KEY(hash)                     \
	VMOVDQU WINDOW, in_use             \
	MASKS(salts0, ones, low, high)     \
	MASKS(salts1, in_use, word, word1) \
	VPOR    word, low, low             \
	VPOR    word1, high, high          \
	OR_INTO_BLOCK

// func probeSIMD(t *table, hash uint64) bool
TEXT ·probeSIMD(SB), NOSPLIT, $0-17
	MOVQ t+0(FP), tab
	LOAD_TABLE
	VPBROADCASTD constants<>+4(SB), c31
	CMPQ table_k(tab), $const_lanes
	JHI  two_layers
	PROBE_ONE_LAYER(hash+8(FP))
	SETCS ret+16(FP)
	VZEROUPPER
	RET

two_layers:
	LOAD_SECOND_LAYER
	PROBE_TWO_LAYERS(hash+8(FP))
	SETCS ret+16(FP)
	VZEROUPPER
	RET

// func insertSIMD(t *table, hash uint64)
TEXT ·insertSIMD(SB), NOSPLIT, $0-16
	MOVQ t+0(FP), tab
	LOAD_TABLE
	VPBROADCASTD constants<>+8(SB), c32
	CMPQ table_k(tab), $const_lanes
	JHI  two_layers
	INSERT_ONE_LAYER(hash+8(FP))
	VZEROUPPER
	RET

two_layers:
	LOAD_SECOND_LAYER
	INSERT_TWO_LAYERS(hash+8(FP))
	VZEROUPPER
	RET

// func prefetchSIMD(t *table, hashes *uint64, n int)
TEXT ·prefetchSIMD(SB), NOSPLIT, $0-24
	MOVQ t+0(FP), tab
	MOVQ hashes+8(FP), keys
	MOVQ n+16(FP), i
	MOVQ table_data(tab), base
	MOVQ table_blocks(tab), blocks

loop:
	PREFETCH((keys))
	ADDQ $8, keys
	DECQ i
	JNZ  loop
	RET

// The runs index from the ends of their arrays, with i counting up from −n to 0.
#define POINT_AT_ENDS \
	LEAQ (keys)(i*8), keys \
	LEAQ (later)(i*8), later   \
	NEGQ i

#define PROBE_RUN(loop, PROBE) \
	PCALIGN $32           \
loop:                     \
	PREFETCH((later)(i*8)) \
	PROBE((keys)(i*8))   \
	SETCS (out)(i*1)     \
	ADCQ  $0, count        \
	INCQ  i                \
	JNZ   loop

#define INSERT_RUN(loop, INSERT) \
	PCALIGN $32           \
loop:                     \
	PREFETCH((later)(i*8)) \
	INSERT((keys)(i*8))  \
	INCQ i                 \
	JNZ  loop

// func probeRunSIMD(t *table, hashes, ahead *uint64, found *bool, n int) int
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-48
	MOVQ t+0(FP), tab
	MOVQ hashes+8(FP), keys
	MOVQ ahead+16(FP), later
	MOVQ found+24(FP), out
	MOVQ n+32(FP), i
	ADDQ i, out
	POINT_AT_ENDS
	LOAD_TABLE
	VPBROADCASTD constants<>+4(SB), c31
	XORL count, count
	CMPQ table_k(tab), $const_lanes
	JHI  two_layers
	PROBE_RUN(loop1, PROBE_ONE_LAYER)
	JMP  done

two_layers:
	LOAD_SECOND_LAYER
	PROBE_RUN(loop2, PROBE_TWO_LAYERS)

done:
	MOVQ count, ret+40(FP)
	VZEROUPPER
	RET

// func insertRunSIMD(t *table, hashes, ahead *uint64, n int)
TEXT ·insertRunSIMD(SB), NOSPLIT, $0-32
	MOVQ t+0(FP), tab
	MOVQ hashes+8(FP), keys
	MOVQ ahead+16(FP), later
	MOVQ n+24(FP), i
	POINT_AT_ENDS
	LOAD_TABLE
	VPBROADCASTD constants<>+8(SB), c32
	CMPQ table_k(tab), $const_lanes
	JHI  two_layers
	INSERT_RUN(loop1, INSERT_ONE_LAYER)
	VZEROUPPER
	RET

two_layers:
	LOAD_SECOND_LAYER
	INSERT_RUN(loop2, INSERT_TWO_LAYERS)
	VZEROUPPER
	RET
