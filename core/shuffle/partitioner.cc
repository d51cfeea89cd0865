#include "core/shuffle/partitioner.h"

#include <algorithm>
#include <array>

#include "core/row/hash.h"

namespace tenon {

void PartitionByHash(const Batch& batch, uint32_t partitions, uint64_t seed, uint32_t* out) {
  if (partitions == 1) {
    std::fill_n(out, batch.rows, 0);
    return;
  }
  const Cell* keys = batch.slots[0];
  std::array<uint64_t, kMaxBatchRows> hashes;
  if (seed == 0) HashKeys(keys, batch.rows, hashes.data());
  for (uint32_t row = 0; row < batch.rows; ++row) {
    uint64_t hash = seed == 0 ? hashes[row] : HashBytes(keys[row].view(), seed);
    if (keys[row].is_null()) {
      // Null keys match nothing, so they need not meet.
      for (const Cell* slot : batch.slots) hash = HashBytes(slot[row].view(), hash);
    }
    out[row] = PartitionOf(hash, partitions);
  }
}

void PartitionByRange(const Batch& batch, absl::Span<const std::string> splitters, uint32_t* out) {
  const auto less = [](absl::string_view a, absl::string_view b) { return a < b; };
  for (uint32_t row = 0; row < batch.rows; ++row) {
    const absl::string_view key = batch.slots[0][row].view();
    out[row] = std::upper_bound(splitters.begin(), splitters.end(), key, less) - splitters.begin();
  }
}

}  // namespace tenon
