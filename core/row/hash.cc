#include "core/row/hash.h"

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
