#ifndef TENON_CORE_SHUFFLE_SEGMENT_WRITER_H_
#define TENON_CORE_SHUFFLE_SEGMENT_WRITER_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/task_context.h"
#include "core/row/batch.h"
#include "core/shuffle/segment.h"
#include "core/shuffle/spiller.h"

namespace tenon {

// Turns rows into segments, keeping their order within each partition.
//
// Records are gathered in one reused buffer, which stays in cache, and are then dealt out to a
// segment of just the right size. So a partition needs no buffer of its own, and none is half
// empty.
class SegmentWriter {
 public:
  SegmentWriter(const TaskContext& context, SpillTarget target, uint32_t partitions);

  // `partitions` has one for each row.
  absl::Status Add(const Batch& batch, const uint32_t* partitions);

  absl::StatusOr<Segments> Finish();

  // By partition. Complete after Finish.
  const std::vector<Volume>& volumes() const { return volumes_; }

 private:
  struct Ticket {
    uint32_t partition;
    uint32_t bytes;
  };

  size_t index_bytes() const { return entries_.size() * sizeof(Segment::Entry); }
  Ticket* tickets() const { return reinterpret_cast<Ticket*>(gathered_.data() + tickets_offset_); }

  // Gathers rows from `first` on while they fit, and returns the first that does not.
  uint32_t Gather(const Batch& batch, const uint32_t* partitions, uint32_t first);
  absl::Status Resize(size_t capacity);
  absl::Status AddAlone(const Batch& batch, uint32_t row, uint32_t partition, size_t bytes);
  absl::Status Flush();
  // Sets the entries' offsets from their sizes.
  void LayOut();
  absl::Status Seal(Buffer contents, size_t bytes);

  const TaskContext& context_;
  const SpillTarget target_;
  std::vector<Segment::Entry> entries_;
  // The record bytes of a full segment.
  const size_t full_capacity_;

  // Records, and from `tickets_offset_` a ticket for each.
  Buffer gathered_;
  size_t capacity_ = 0;
  size_t tickets_offset_ = 0;
  uint32_t max_rows_ = 0;
  size_t bytes_ = 0;
  uint32_t rows_ = 0;

  Segments segments_;
  std::vector<Volume> volumes_;
};

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_SEGMENT_WRITER_H_
