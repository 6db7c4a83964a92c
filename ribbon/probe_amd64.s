//go:build !purego && !race

// The AVX2 probes. Each lane works out the parity of one column. ribbon.go is the reference.

#include "go_asm.h"
#include "textflag.h"

#define tmp     AX
#define start   BX
#define block   CX
#define want    CX // once the block is located
#define x       DX // MULX's implicit operand
#define keys    SI
#define base    SI // in the loop that has no keys
#define here    DI // the key's spot
#define table   R8
#define left    R9
#define one     R10 // the key's block
#define next    R11 // and the one after it
#define columns R12
#define column  R13
#define passes  R14
#define bumps   R15

#define lows   Y0
#define highs  Y1
#define front  Y2
#define back   Y3
#define spare  Y4
#define sum    Y5
#define eights Y6
#define ones   Y7

DATA constants<>+0(SB)/8, $const_mixing
DATA constants<>+8(SB)/8, $const_picking
DATA constants<>+16(SB)/8, $const_fingerprinting
DATA constants<>+24(SB)/4, $0x88888888
DATA constants<>+28(SB)/4, $0x11111111
GLOBL constants<>(SB), RODATA|NOPTR, $32

#define LOAD_CONSTANTS \
	VPBROADCASTD constants<>+24(SB), eights \
	VPBROADCASTD constants<>+28(SB), ones

// x = mix(hash); start = l.start(x); block = start / 64
#define FIND_START(hash) \
	MOVQ  hash, x                           \
	MOVQ  x, tmp                            \
	SHRQ  $32, tmp                          \
	XORQ  tmp, x                            \
	INCQ  x                                 \
	IMULQ constants<>+0(SB), x              \
	MULXQ layer_starts(table), start, start \
	MOVQ  start, block                      \
	SHRQ  $6, block

// columns = l.columns(block); one = l.offset(block)
#define FIND_BLOCK \
	MOVQ    (layer_shape+shape_wide)(table), columns \
	MOVQ    (layer_shape+shape_narrow)(table), tmp   \
	MOVQ    block, one                               \
	IMULQ   columns, one                             \
	CMPQ    block, tmp                               \
	CMOVQCS block, tmp                               \
	SBBQ    $0, columns                              \
	SUBQ    tmp, one                                 \
	LEAQ    1(block), tmp                            \
	SHRQ    $1, tmp                                  \
	LEAQ    (tmp)(one*8), one

// The threshold follows an even block, and comes before an odd one. It is at tmp − 1.
#define FIND_NEXT \
	LEAQ    1(one)(columns*8), next \
	MOVQ    next, tmp               \
	BTL     $0, block               \
	CMOVQCS one, tmp                \
	SBBQ    $0, next

// Appends a bit to mask: whether a is below b.
#define NOTE_BELOW(a, b, mask) \
	CMPQ a, b \
	ADCQ mask, mask

#define FOLD(multiplier, into) \
	MULXQ multiplier, tmp, into \
	XORQ  tmp, into

// Stores the slots that the key picks in each of its blocks.
#define STORE_PICKS \
	FOLD(constants<>+8(SB), column) \
	ORQ   $1, column                \
	SHLXQ start, column, tmp        \
	MOVQ  tmp, spot_low(here)       \
	NOTL  start                     \
	SHRQ  $1, column                \
	SHRXQ start, column, tmp        \
	MOVQ  tmp, spot_high(here)

// into = the picked bits of four columns
#define PICK(at, into) \
	VPAND at(one)(column*8), lows, into    \
	VPAND at(next)(column*8), highs, spare \
	VPXOR spare, into, into

// tmp = the parities of eight columns. Each word is halved, and then cut to a bit a nibble; a product adds those up.
#define PARITIES \
	PICK(0, front)                      \
	PICK(32, back)                      \
	VSHUFPS   $0x88, back, front, sum   \
	VSHUFPS   $0xdd, back, front, spare \
	VPXOR     spare, sum, sum           \
	VPERMQ    $0xd8, sum, sum           \
	VPSLLD    $1, sum, spare            \
	VPXOR     spare, sum, sum           \
	VPSLLD    $2, sum, spare            \
	VPXOR     spare, sum, sum           \
	VPAND     eights, sum, sum          \
	VPMULLD   ones, sum, sum            \
	VMOVMSKPS sum, tmp

// func paritiesSIMD(first, second *group, low, high uint64) uint8
TEXT ·paritiesSIMD(SB), NOSPLIT, $0-33
	LOAD_CONSTANTS
	MOVQ         first+0(FP), one
	MOVQ         second+8(FP), next
	VPBROADCASTQ low+16(FP), lows
	VPBROADCASTQ high+24(FP), highs
	XORL         column, column
	PARITIES
	MOVB         tmp, ret+32(FP)
	VZEROUPPER
	RET

// func locateRunSIMD(l *layer, hashes *uint64, spots *spot, n int, limit uint64)
TEXT ·locateRunSIMD(SB), NOSPLIT, $0-40
	MOVQ l+0(FP), table
	MOVQ hashes+8(FP), keys
	MOVQ spots+16(FP), here
	MOVQ n+24(FP), left

next_key:
	FIND_START((keys))
	FIND_BLOCK
	FIND_NEXT
	DECQ tmp
	ANDL $(const_bucketSlots-1), start
	MOVQ one, spot_first(here)
	MOVQ next, spot_second(here)
	MOVQ columns, spot_columns(here)
	MOVQ tmp, spot_thresholdAt(here)
	MOVQ start, spot_inBucket(here)
	STORE_PICKS
	FOLD(constants<>+16(SB), want)
	MOVQ want, spot_want(here)

	ADDQ       layer_data(table), one
	ADDQ       layer_data(table), next
	PREFETCHT1 -1(one)
	PREFETCHT1 -1(next)
	XORL       column, column

next_group:
	PREFETCHT1 63(one)(column*8)
	PREFETCHT1 63(next)(column*8)
	ADDL       $const_groupLen, column
	CMPQ       column, limit+32(FP)
	JB         next_group

	ADDQ $8, keys
	ADDQ $spot__size, here
	DECQ left
	JNZ  next_key
	RET

// func probeRunSIMD(data *byte, spots *spot, n int, limit uint64) (passed, bumped uint64)
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-48
	LOAD_CONSTANTS
	MOVQ   data+0(FP), base
	MOVQ   n+16(FP), left
	IMUL3Q $spot__size, left, here
	ADDQ   spots+8(FP), here
	XORL   passes, passes
	XORL   bumps, bumps

	// The last key comes first, so that its bits end up highest.
next_key:
	SUBQ         $spot__size, here
	MOVQ         spot_thresholdAt(here), tmp
	MOVBLZX      (base)(tmp*1), tmp
	NOTE_BELOW(spot_inBucket(here), tmp, bumps)
	MOVQ         spot_first(here), one
	MOVQ         spot_second(here), next
	ADDQ         base, one
	ADDQ         base, next
	VPBROADCASTQ spot_low(here), lows
	VPBROADCASTQ spot_high(here), highs
	MOVQ         spot_want(here), want
	MOVQ         spot_columns(here), columns
	XORL         column, column

next_group:
	PARITIES
	SHLXQ column, tmp, tmp
	XORQ  tmp, want
	ADDL  $const_groupLen, column
	CMPQ  column, limit+24(FP)
	JB    next_group

	// Only the columns that the block has, and that were tested, count.
	BZHIQ column, want, want
	BZHIQ columns, want, want
	NOTE_BELOW(want, $1, passes)
	DECQ  left
	JNZ   next_key

	MOVQ passes, passed+32(FP)
	MOVQ bumps, bumped+40(FP)
	VZEROUPPER
	RET
