#ifndef TENON_CORE_SHUFFLE_SEGMENT_H_
#define TENON_CORE_SHUFFLE_SEGMENT_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/task_context.h"
#include "core/shuffle/block.h"
#include "core/shuffle/spill_area.h"

namespace tenon {

// A few MiB of records with one block for each partition: the unit that is kept or spilled.
//
//   entry 0 | entry 1 | ... | block 0 | block 1 | ...
//
// The entries spill with the blocks, so a spilled segment costs the same few bytes of memory
// however many partitions it has. Thread-safe.
class Segment {
 public:
  struct Entry {
    uint32_t offset = 0;
    uint32_t bytes = 0;
    uint32_t rows = 0;
    uint32_t checksum = 0;
  };

  Segment(Buffer contents, size_t bytes, uint32_t partitions, std::shared_ptr<SpillArea> area)
      : bytes_(bytes),
        partitions_(partitions),
        area_(std::move(area)),
        memory_(std::make_shared<const Buffer>(std::move(contents))) {}

  size_t bytes() const { return bytes_; }

  // A spilled block is read into `buffer`. Damaged data is Unavailable.
  absl::StatusOr<Block> Read(const TaskContext& context, uint32_t partition, Buffer& buffer) const;

  // For sending a block piece by piece. Whoever gets it checks it.
  absl::StatusOr<Entry> Find(uint32_t partition) const;
  absl::Status Copy(size_t offset, size_t size, char* to) const;

  // Whether Spill would free no memory now, because a reader holds it.
  bool is_pinned() const;

  // Moves it to the scratch disk. For one thread at a time, and only until it succeeds.
  absl::Status Spill();

 private:
  std::shared_ptr<const Buffer> Memory() const;

  const size_t bytes_;
  const uint32_t partitions_;
  const std::shared_ptr<SpillArea> area_;

  mutable std::mutex mutex_;
  // Null once `place_` is set, which never changes again.
  std::shared_ptr<const Buffer> memory_;
  SpillArea::Place place_;
};

using Segments = std::vector<std::shared_ptr<const Segment>>;

// Makes `buffer` ready for a block of `bytes` that is not in this process's memory.
absl::Status MakeRoomForBlock(const TaskContext& context, size_t bytes, Buffer& buffer);

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_SEGMENT_H_
