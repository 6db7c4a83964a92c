//go:build !purego && !race

// The NEON probe. Byte lane j looks up the key's counter j. contains, in counting.go, is the reference.

#include "textflag.h"

#define base   R0
#define blocks R1
#define keys   R2
#define later  R3
#define out    R4
#define left   R5
#define hash   R6
#define block  R7
#define picks  R8
#define golden R9
#define tmp    R10

#define BLOCK     [V0.B16, V1.B16, V2.B16, V3.B16]
#define pick      V4.B16
#define PICK      F4
#define index     V5.B16
#define spare     V6.B16
#define set       V7.B16
#define SET_LOW   V7.D[0]
#define SET_HIGH  V7.D[1]
#define lanes     V16.B16
#define halves    V17.B16
#define unused    V18.B16
#define c7        V19.B16
#define c15       V20.B16

// Each lane's number; for each pick, its half of a byte; and 16 bytes of 0 before 16 of all ones.
DATA constants<>+0(SB)/8, $0x0706050403020100
DATA constants<>+8(SB)/8, $0x0f0e0d0c0b0a0908
DATA constants<>+16(SB)/8, $0xf00ff00ff00ff00f
DATA constants<>+24(SB)/8, $0xf00ff00ff00ff00f
DATA constants<>+48(SB)/8, $-1
DATA constants<>+56(SB)/8, $-1
GLOBL constants<>(SB), RODATA|NOPTR, $64

#define NEXT_BLOCK(from) \
	MOVD.P 8(from), hash       \
	UMULH  hash, blocks, block \
	ADD    block<<6, base, block

// pick = the sixteen 4-bit digits of keyhash.Remix(hash)
#define SPREAD_PICKS \
	EOR   hash>>32, hash, picks \
	MUL   golden, picks         \
	EOR   picks>>32, picks      \
	FMOVD picks, PICK           \
	VUSHR $4, pick, spare       \
	VZIP1 spare, pick, pick     \
	VAND  c15, pick, pick

// index = 8 × ((hash + j) mod 8) + pick / 2
#define FIND_BYTES \
	VDUP  hash, index         \
	VADD  lanes, index, index \
	VAND  c7, index, index    \
	VSHL  $3, index, index    \
	VUSRA $1, pick, index

// tmp = 1 if no counter that is in use is 0
#define VERDICT \
	VTBL   index, BLOCK, set     \
	VTBL   pick, [halves], spare \
	VCMTST spare, set, set       \
	VORR   unused, set, set      \
	VMOV   SET_LOW, tmp          \
	VMOV   SET_HIGH, picks       \
	AND    picks, tmp            \
	CMN    $1, tmp               \
	CSET   EQ, tmp

// func probeRunSIMD(data *byte, size, k uint64, hashes, ahead *uint64, found *bool, n int)
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-56
	MOVD  $constants<>(SB), tmp
	VLD1  (tmp), [lanes, halves]
	MOVD  k+16(FP), picks
	ADD   $48, tmp
	SUB   picks, tmp
	VLD1  (tmp), [unused]
	VMOVI $7, c7
	VMOVI $15, c15
	MOVD  data+0(FP), base
	MOVD  size+8(FP), blocks
	MOVD  hashes+24(FP), keys
	MOVD  ahead+32(FP), later
	MOVD  found+40(FP), out
	MOVD  n+48(FP), left
	MOVD  $0x9e3779b97f4a7c15, golden
	CBZ   left, done

next_key:
	NEXT_BLOCK(later)
	PRFM   (block), PLDL1KEEP
	NEXT_BLOCK(keys)
	VLD1   (block), BLOCK
	SPREAD_PICKS
	FIND_BYTES
	VERDICT
	MOVB.P tmp, 1(out)
	SUBS   $1, left
	BNE    next_key

done:
	RET
