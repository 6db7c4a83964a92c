// The assembler lacks most of these instructions, so all vector arithmetic is
// encoded here, with the destination last. A name ends in its number of lanes.
#define OP3(code, n, m, d) WORD $((code) | (m)<<16 | (n)<<5 | (d))
#define MUL4(n, m, d)   OP3(0x4f808000, n, m, d) // each lane of n, times lane 0 of m
#define USHL4(n, m, d)  OP3(0x6ea04400, n, m, d) // n << m; 0 if m > 31
#define UMAXP4(n, m, d) OP3(0x6ea0a400, n, m, d) // the greater of each pair
#define AND4(n, m, d)   OP3(0x4e201c00, n, m, d)
#define BIC4(n, m, d)   OP3(0x4e601c00, n, m, d) // n and not m
#define ORR4(n, m, d)   OP3(0x4ea01c00, n, m, d)
#define EOR4(n, m, d)   OP3(0x6e201c00, n, m, d)
#define BSL4(n, m, d)   OP3(0x6e601c00, n, m, d) // d ? n : m, bit by bit
#define USHR26(n, d)    OP3(0x6f260400, n, 0, d)
#define CMLT4(n, d)     OP3(0x4ea0a800, n, 0, d) // all ones if n < 0

#define ADD4(n, m, d)   OP3(0x4ea08400, n, m, d)
#define ADD16(n, m, d)  OP3(0x4e208400, n, m, d)
#define CNT16(n, d)     OP3(0x4e205800, n, 0, d) // the set bits in each byte
#define UADDLP16(n, d)  OP3(0x6e202800, n, 0, d) // the sum of each pair, twice as wide
#define UADDLP8(n, d)   OP3(0x6e602800, n, 0, d)
#define FMUL4(n, m, d)  OP3(0x6e20dc00, n, m, d)
#define FADD4(n, m, d)  OP3(0x4e20d400, n, m, d)
#define UCVTF64(n, d)   OP3(0x6f3ae400, n, 0, d) // four floats: n / 64
#define EXT1(n, m, d)   OP3(0x6e002000, n, m, d) // lanes 1–3 of n, then lane 0 of m
