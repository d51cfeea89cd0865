#include "core/row/hash.h"

// GCC cannot honour the library's forced inlining at -Og.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define XXH_NO_INLINE_HINTS 1
#endif
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tenon {

uint64_t HashBytes(absl::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

[[gnu::flatten]] void HashKeys(const Cell* keys, uint32_t count, uint64_t* hashes) {
  for (uint32_t i = 0; i < count; ++i) hashes[i] = XXH3_64bits(keys[i].data, keys[i].size);
}

}  // namespace tenon
