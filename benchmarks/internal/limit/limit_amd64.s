#include "textflag.h"

#define sum   AX
#define line  BX
#define left  CX
#define lines DX
#define keys  SI
#define later DI
#define base  R8

#define LOAD_ARGUMENTS \
	MOVQ data_base+0(FP), base    \
	MOVQ data_len+8(FP), lines    \
	SHRQ $6, lines                \
	MOVQ hashes_base+24(FP), keys \
	MOVQ hashes_len+32(FP), left  \
	LEAQ (keys)(left*8), keys

#define FIND_LINE(hash) \
	MULXQ hash, line, line \
	SHLQ  $6, line

// func prefetch(data []byte, hashes []uint64)
TEXT ·prefetch(SB), NOSPLIT, $0-48
	LOAD_ARGUMENTS
	NEGQ left

loop:
	FIND_LINE((keys)(left*8))
	PREFETCHT1 (base)(line*1)
	INCQ left
	JNZ  loop
	RET

// func run(data []byte, hashes, ahead []uint64) uint64
TEXT ·run(SB), NOSPLIT, $0-80
	LOAD_ARGUMENTS
	MOVQ ahead_base+48(FP), later
	LEAQ (later)(left*8), later
	XORL sum, sum
	NEGQ left
	JZ   done
	PCALIGN $32

loop:
	FIND_LINE((later)(left*8))
	PREFETCHT1 (base)(line*1)
	FIND_LINE((keys)(left*8))
	ADDQ (base)(line*1), sum
	INCQ left
	JNZ  loop

done:
	MOVQ sum, ret+72(FP)
	RET
