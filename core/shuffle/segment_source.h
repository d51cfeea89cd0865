#ifndef TENON_CORE_SHUFFLE_SEGMENT_SOURCE_H_
#define TENON_CORE_SHUFFLE_SEGMENT_SOURCE_H_

#include <cstdint>

#include "core/base/task_context.h"
#include "core/shuffle/block.h"
#include "core/shuffle/segment.h"

namespace tenon {

// Visits one partition's blocks, using `buffer` for spilled ones. Gives false if `visit` did.
absl::StatusOr<bool> ReadSegments(const TaskContext& context, const Segments& segments,
                                  uint32_t partition, Buffer& buffer, BlockSource::Visitor visit);

// Reads segments that a task made for itself.
class SegmentSource final : public BlockSource {
 public:
  SegmentSource(const TaskContext& context, Segments segments)
      : context_(context), segments_(std::move(segments)) {}

  absl::Status Read(uint32_t partition, Visitor visit) override {
    Buffer buffer;
    return ReadSegments(context_, segments_, partition, buffer, visit).status();
  }

 private:
  const TaskContext& context_;
  const Segments segments_;
};

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_SEGMENT_SOURCE_H_
