#include "core/shuffle/segment_source.h"

#include "core/base/status.h"

namespace tenon {

absl::StatusOr<bool> ReadSegments(const TaskContext& context, const Segments& segments,
                                  uint32_t partition, Buffer& buffer, BlockSource::Visitor visit) {
  for (const auto& segment : segments) {
    TENON_ASSIGN_OR_RETURN(const Block block, segment->Read(context, partition, buffer));
    if (block.rows == 0) continue;
    TENON_ASSIGN_OR_RETURN(const bool more, visit(block));
    if (!more) return false;
  }
  return true;
}

}  // namespace tenon
