#ifndef TENON_CORE_SHUFFLE_BLOCK_H_
#define TENON_CORE_SHUFFLE_BLOCK_H_

#include <cstdint>
#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/memory/memory_pool.h"
#include "core/row/operator.h"

namespace tenon {

// Whole records of one partition. They are padded, and have passed their checksum if they came from
// a disk or a peer.
struct Block {
  absl::string_view records;
  uint32_t rows = 0;
  // Keeps the records in memory. Where it is null they last only for the call that they are given
  // to.
  std::shared_ptr<const Buffer> owner;
};

// Made where the rows were, and covering their place and number as well as their bytes.
uint32_t BlockChecksum(uint32_t partition, uint32_t rows, absl::string_view records);

// The rows and bytes of some records.
struct Volume {
  uint64_t rows = 0;
  uint64_t bytes = 0;

  Volume& operator+=(const Volume& other) {
    rows += other.rows;
    bytes += other.bytes;
    return *this;
  }
};

// Partitions that can be read any number of times, with their rows in the same order each time.
class BlockSource {
 public:
  // Gives false to stop early.
  using Visitor = absl::FunctionRef<absl::StatusOr<bool>(const Block&)>;

  virtual ~BlockSource() = default;

  // Visits each block that has rows. Reading partitions whole and in order is the cheapest way.
  virtual absl::Status Read(uint32_t partition, Visitor visit) = 0;
};

// One partition of a source. `volume` may be too high, where only a slice of it is read.
struct Partition {
  BlockSource* source = nullptr;
  uint32_t index = 0;
  Volume volume;

  absl::Status Read(BlockSource::Visitor visit) const { return source->Read(index, visit); }

  // Reads it as batches of `width` slots.
  absl::Status ReadRows(uint32_t width,
                        absl::FunctionRef<absl::StatusOr<bool>(const Batch&)> visit) const;

  absl::Status PushTo(uint32_t width, Operator& next) const;
};

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_BLOCK_H_
