#ifndef TENON_CORE_SHUFFLE_PARTITIONER_H_
#define TENON_CORE_SHUFFLE_PARTITIONER_H_

#include <cstdint>
#include <string>

#include "absl/types/span.h"
#include "core/row/batch.h"

namespace tenon {

// Both set `out` to each row's partition, which depends on nothing but the row and the arguments.

// Seed 0 is a shuffle's own, and what a HashTable's shards expect. Others split a partition again.
void PartitionByHash(const Batch& batch, uint32_t partitions, uint64_t seed, uint32_t* out);

// `splitters` are the least keys of each partition but the first, in order.
void PartitionByRange(const Batch& batch, absl::Span<const std::string> splitters, uint32_t* out);

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_PARTITIONER_H_
