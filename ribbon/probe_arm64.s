//go:build !purego && !race

// The NEON probes. They count the picked bits of eight columns at once. ribbon.go is the reference.

#include "go_asm.h"
#include "textflag.h"

#define base         R0
#define starts       R1
#define wide         R2
#define narrow       R3
#define keys         R4
#define here         R5 // the key's spot
#define left         R6
#define end          R7
#define x            R8
#define start        R9
#define block        R10
#define one          R11 // the key's block
#define next         R12 // and the one after it
#define columns      R13
#define column       R14
#define want         R15
#define tmp          R16
#define passes       R17
#define bumps        R19
#define mixer        R20
#define picker       R21
#define printer      R22
#define gatherer     R23

#define ONE   [V0.B16, V1.B16, V2.B16, V3.B16]
#define NEXT  [V4.B16, V5.B16, V6.B16, V7.B16]
#define lows  V16
#define highs V17

// A product with this has the lowest bit of byte i as bit 56 + i.
#define GATHER $0x0102040810204080

// x = mix(the next hash); start = l.start(x); block = start / 64
#define FIND_START \
	MOVD.P 8(keys), x         \
	EOR    x>>32, x           \
	MADD   mixer, mixer, x, x \
	UMULH  starts, x, start   \
	LSR    $6, start, block

// columns = l.columns(block); one = l.offset(block)
#define FIND_BLOCK \
	CMP  narrow, block          \
	CSEL LO, block, narrow, tmp \
	SBC  ZR, wide, columns      \
	MUL  wide, block, one       \
	SUB  tmp, one               \
	ADD  $1, block, tmp         \
	LSR  $1, tmp                \
	ADD  one<<3, tmp, one

// The threshold follows an even block, and comes before an odd one. It is at tmp − 1.
#define FIND_NEXT \
	ADD  columns<<3, one, next \
	TST  $1, block             \
	CINC EQ, next, next        \
	CSEL EQ, next, one, tmp

#define FOLD(multiplier, into) \
	MUL   multiplier, x, tmp  \
	UMULH multiplier, x, into \
	EOR   tmp, into

// Stores the slots that the key picks in each of its blocks.
#define STORE_PICKS \
	FOLD(picker, column)    \
	ORR $1, column          \
	LSL start, column, tmp  \
	MVN start, start        \
	LSR $1, column          \
	LSR start, column       \
	STP (tmp, column), spot_low(here)

// a = the number of picked bits in each byte of two columns
#define COUNT(a, b) \
	VAND lows.B16, a.B16, a.B16  \
	VAND highs.B16, b.B16, b.B16 \
	VEOR b.B16, a.B16, a.B16     \
	VCNT a.B16, a.B16

// tmp = the parities of eight columns. It moves on to the next eight.
#define PARITIES \
	VLD1.P 64(one), ONE              \
	VLD1.P 64(next), NEXT            \
	COUNT(V0, V4)                    \
	COUNT(V1, V5)                    \
	COUNT(V2, V6)                    \
	COUNT(V3, V7)                    \
	VADDP  V1.B16, V0.B16, V0.B16    \
	VADDP  V3.B16, V2.B16, V2.B16    \
	VADDP  V2.B16, V0.B16, V0.B16    \
	VADDP  V0.B16, V0.B16, V0.B16    \
	VMOV   V0.D[0], tmp              \
	AND    $0x0101010101010101, tmp  \
	MUL    gatherer, tmp             \
	LSR    $56, tmp

// func paritiesSIMD(first, second *group, low, high uint64) uint8
TEXT ·paritiesSIMD(SB), NOSPLIT, $0-33
	MOVD first+0(FP), one
	MOVD second+8(FP), next
	MOVD low+16(FP), tmp
	VDUP tmp, lows.D2
	MOVD high+24(FP), tmp
	VDUP tmp, highs.D2
	MOVD GATHER, gatherer
	PARITIES
	MOVB tmp, ret+32(FP)
	RET

// func locateRunSIMD(l *layer, hashes *uint64, spots *spot, n int, limit uint64)
TEXT ·locateRunSIMD(SB), NOSPLIT, $0-40
	MOVD l+0(FP), tmp
	MOVD layer_data(tmp), base
	MOVD layer_starts(tmp), starts
	MOVD (layer_shape+shape_wide)(tmp), wide
	MOVD (layer_shape+shape_narrow)(tmp), narrow
	MOVD hashes+8(FP), keys
	MOVD spots+16(FP), here
	MOVD n+24(FP), left
	MOVD limit+32(FP), end
	MOVD $const_mixing, mixer
	MOVD $const_picking, picker
	MOVD $const_fingerprinting, printer
	SUB  $1, base // a threshold may come before a block
	CBZ  left, done

next_key:
	FIND_START
	FIND_BLOCK
	FIND_NEXT
	SUB $1, tmp
	AND $(const_bucketSlots-1), start
	STP (one, next), spot_first(here)
	STP (tmp, start), spot_thresholdAt(here)
	STORE_PICKS
	FOLD(printer, want)
	STP (want, columns), spot_want(here)

	ADD  base, one
	ADD  base, next
	PRFM (one), PLDL1KEEP
	PRFM (next), PLDL1KEEP
	MOVD ZR, column

next_group:
	ADD  $64, one
	ADD  $64, next
	PRFM (one), PLDL1KEEP
	PRFM (next), PLDL1KEEP
	ADD  $const_groupLen, column
	CMP  end, column
	BLO  next_group

	ADD  $spot__size, here
	SUBS $1, left
	BNE  next_key

done:
	RET

// func probeRunSIMD(data *byte, spots *spot, n int, limit uint64) (passed, bumped uint64)
TEXT ·probeRunSIMD(SB), NOSPLIT, $0-48
	MOVD data+0(FP), base
	MOVD spots+8(FP), here
	MOVD n+16(FP), left
	MOVD limit+24(FP), end
	MOVD $spot__size, tmp
	MADD left, here, tmp, here
	MOVD GATHER, gatherer
	MOVD ZR, passes
	MOVD ZR, bumps
	CBZ  left, done

	// The last key comes first, so that its bits end up highest.
next_key:
	SUB   $spot__size, here
	LDP   spot_thresholdAt(here), (tmp, start)
	MOVBU (base)(tmp), tmp
	CMP   tmp, start
	LSL   $1, bumps
	CINC  LO, bumps, bumps
	LDP   spot_first(here), (one, next)
	ADD   base, one
	ADD   base, next
	ADD   $spot_low, here, tmp
	VLD2R (tmp), [lows.D2, highs.D2]
	LDP   spot_want(here), (want, columns)
	MOVD  ZR, column

next_group:
	PARITIES
	LSL column, tmp
	EOR tmp, want
	ADD $const_groupLen, column
	CMP end, column
	BLO next_group

	// Only the columns that the block has, and that were tested, count.
	CMP  columns, column
	CSEL LO, column, columns, columns
	NEG  columns, columns
	LSL  columns, want
	CMP  $0, want
	LSL  $1, passes
	CINC EQ, passes, passes
	SUBS $1, left
	BNE  next_key

done:
	MOVD passes, passed+32(FP)
	MOVD bumps, bumped+40(FP)
	RET
