//go:build !purego && !race

#include "textflag.h"

#define data   AX
#define next   SI
#define left   CX
#define offset DX

// func lines(base *byte, offsets *uint64, n int)
TEXT ·lines(SB), NOSPLIT, $0-24
	MOVQ base+0(FP), data
	MOVQ offsets+8(FP), next
	MOVQ n+16(FP), left

loop:
	MOVQ       (next), offset
	PREFETCHT1 (data)(offset*1)
	ADDQ       $8, next
	DECQ       left
	JNZ        loop
	RET
