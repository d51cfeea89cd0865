#ifndef TENON_CORE_ROW_HASH_H_
#define TENON_CORE_ROW_HASH_H_

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"
#include "core/row/cell.h"

namespace tenon {

// Hashes that are the same in every process. Of a key's hash, the low half picks the partition and
// the high half the bucket and its tag.

uint64_t HashBytes(absl::string_view bytes, uint64_t seed = 0);

// A null key hashes as an empty one.
void HashKeys(const Cell* keys, uint32_t count, uint64_t* hashes);

inline uint32_t PartitionOf(uint64_t hash, uint32_t partitions) {
  return (hash & 0xffffffff) * partitions >> 32;
}

}  // namespace tenon

#endif  // TENON_CORE_ROW_HASH_H_
