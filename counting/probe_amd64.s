//go:build !purego && !race

// The AVX2 probe. Lane w looks at word w of the block. contains, in counting.go, is the reference.

#include "textflag.h"

#define block  AX
#define hash   BX
#define tmp    CX // the count of a rotation
#define blocks DX // MULX's implicit operand
#define keys   SI
#define later  DI
#define base   R8
#define in_use R9
#define golden R10
#define picks  R11
#define out    R12
#define left   R13
#define empty  R14

#define front      Y0
#define front_half X0
#define back       Y1
#define back_half  X1
#define low        Y2
#define high       Y3
#define pick       Y4
#define pick_half  X4
#define counter    Y5
#define to_top     Y6
#define c28        Y7
#define c15        Y8
#define zero       Y9

// Lane w shifts by 28 − 4w.
DATA constants<>+0(SB)/8, $0x0004080c1014181c
DATA constants<>+8(SB)/4, $28
DATA constants<>+12(SB)/4, $15
GLOBL constants<>(SB), RODATA|NOPTR, $16

#define FIND_BLOCK(from) \
	MULXQ from, block, block \
	SHLQ  $6, block

// low, high = the halves of the block's eight words
#define LOAD_BLOCK \
	FIND_BLOCK(hash)                                \
	VMOVDQU     (base)(block*1), front_half         \
	VMOVDQU     16(base)(block*1), back_half        \
	VINSERTI128 $1, 32(base)(block*1), front, front \
	VINSERTI128 $1, 48(base)(block*1), back, back   \
	VSHUFPS     $0x88, back, front, low             \
	VSHUFPS     $0xdd, back, front, high

#define FOLD(x) \
	MOVQ x, tmp   \
	SHRQ $32, tmp \
	XORQ tmp, x

// picks = keyhash.Remix(hash)
#define REMIX \
	MOVQ  hash, picks   \
	FOLD(picks)         \
	IMULQ golden, picks \
	FOLD(picks)

// Takes eight picks in r. Leaves bit j of r set if the counter of pick j is 0.
#define FIND_EMPTY(r) \
	LEAL         (hash*4), tmp            \
	ROLL         tmp, r                   \
	VMOVD        r, pick_half             \
	VPBROADCASTD pick_half, pick          \
	VPSLLVD      to_top, pick, pick       \
	VBLENDVPS    pick, high, low, counter \
	VPSRLD       $26, pick, pick          \
	VPAND        c28, pick, pick          \
	VPSRLVD      pick, counter, counter   \
	VPAND        c15, counter, counter    \
	VPCMPEQD     zero, counter, counter   \
	VMOVMSKPS    counter, r               \
	MOVL         hash, tmp                \
	RORB         tmp, r

// func probeRunSIMD(data *byte, size, k uint64, hashes, ahead *uint64, found *bool, n int)
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-56
	VPMOVZXBD    constants<>+0(SB), to_top
	VPBROADCASTD constants<>+8(SB), c28
	VPBROADCASTD constants<>+12(SB), c15
	VPXOR        zero, zero, zero
	MOVQ         data+0(FP), base
	MOVQ         size+8(FP), blocks
	MOVQ         k+16(FP), tmp
	MOVQ         hashes+24(FP), keys
	MOVQ         ahead+32(FP), later
	MOVQ         found+40(FP), out
	MOVQ         n+48(FP), left
	MOVQ         $0x9e3779b97f4a7c15, golden
	MOVL         $-1, in_use
	BZHIL        tmp, in_use, in_use

next_key:
	FIND_BLOCK((later))
	PREFETCHT1 (base)(block*1)
	MOVQ       (keys), hash
	LOAD_BLOCK
	REMIX
	MOVL       picks, empty
	FIND_EMPTY(empty)
	CMPL       in_use, $0xff
	JBE        verdict
	SHRQ       $32, picks
	FIND_EMPTY(picks)
	SHLL       $8, picks
	ORL        picks, empty

verdict:
	TESTL in_use, empty
	SETEQ (out)
	ADDQ  $8, keys
	ADDQ  $8, later
	INCQ  out
	DECQ  left
	JNZ   next_key
	VZEROUPPER
	RET
