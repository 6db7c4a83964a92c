#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct peer peer;

peer *peer_new(int word_bits, size_t bits);
void peer_free(peer *p);
void peer_insert(peer *p, const uint64_t *hashes, size_t n, bool bulk);
void peer_probe(const peer *p, const uint64_t *hashes, bool *found, size_t n, bool bulk);

#ifdef __cplusplus
}
#endif
