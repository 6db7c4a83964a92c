//go:build !purego && !race

#include "textflag.h"

#define data    R0
#define next    R1
#define left    R2
#define address R3

// func lines(base *byte, offsets *uint64, n int)
TEXT ·lines(SB), NOSPLIT, $0-24
	MOVD base+0(FP), data
	MOVD offsets+8(FP), next
	MOVD n+16(FP), left

loop:
	MOVD.P 8(next), address
	ADD    data, address
	PRFM   (address), PLDL2KEEP
	SUBS   $1, left
	BNE    loop
	RET
