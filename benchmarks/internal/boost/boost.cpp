//go:build boost

#include "boost.h"

#include <sys/mman.h>

#include <boost/bloom.hpp>
#include <new>

struct peer {
  virtual ~peer() = default;
  virtual void insert(const uint64_t *hashes, size_t n, bool bulk) = 0;
  virtual void probe(const uint64_t *hashes, bool *found, size_t n, bool bulk) const = 0;
};

namespace {

// The keys are hashes already. Saying that they avalanche stops Boost from mixing them again.
struct ready_hash {
  using is_avalanching = std::true_type;
  size_t operator()(uint64_t hash) const noexcept { return hash; }
};

// Boost gets huge pages, as blocked does, so that the kernels are what is compared.
template <class T> struct huge_pages {
  using value_type = T;
  huge_pages() = default;
  template <class U> huge_pages(const huge_pages<U> &) {}
  T *allocate(size_t n) {
    void *p = mmap(nullptr, n * sizeof(T), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (p == MAP_FAILED) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(p, n * sizeof(T), MADV_HUGEPAGE);
#endif
    return static_cast<T *>(p);
  }
  void deallocate(T *p, size_t n) { munmap(p, n * sizeof(T)); }
  bool operator==(const huge_pages &) const { return true; }
  bool operator!=(const huge_pages &) const { return false; }
};

template <class Subfilter> struct peer_of final : peer {
  boost::bloom::filter<uint64_t, 1, Subfilter, 0, ready_hash, huge_pages<unsigned char>> filter;

  explicit peer_of(size_t bits) : filter(bits) {}

  void insert(const uint64_t *hashes, size_t n, bool bulk) override {
    if (bulk) return filter.insert(hashes, hashes + n);
    for (size_t i = 0; i < n; i++) filter.insert(hashes[i]);
  }

  void probe(const uint64_t *hashes, bool *found, size_t n, bool bulk) const override {
    if (bulk) return filter.may_contain(hashes, hashes + n, [&](uint64_t, bool is) { *found++ = is; });
    for (size_t i = 0; i < n; i++) found[i] = filter.may_contain(hashes[i]);
  }
};

} // namespace

peer *peer_new(int word_bits, size_t bits) {
  if (word_bits == 32) return new peer_of<boost::bloom::fast_multiblock32<8>>(bits);
  return new peer_of<boost::bloom::fast_multiblock64<8>>(bits);
}

void peer_free(peer *p) { delete p; }

void peer_insert(peer *p, const uint64_t *hashes, size_t n, bool bulk) { p->insert(hashes, n, bulk); }

void peer_probe(const peer *p, const uint64_t *hashes, bool *found, size_t n, bool bulk) {
  p->probe(hashes, found, n, bulk);
}
