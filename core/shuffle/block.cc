#include "core/shuffle/block.h"

#include "core/base/status.h"
#include "core/row/hash.h"
#include "core/row/record.h"

namespace tenon {

uint32_t BlockChecksum(uint32_t partition, uint32_t rows, absl::string_view records) {
  return static_cast<uint32_t>(HashBytes(records, uint64_t{partition} << 32 | rows));
}

absl::Status Partition::ReadRows(
    uint32_t width, absl::FunctionRef<absl::StatusOr<bool>(const Batch&)> visit) const {
  BatchBuilder builder;
  return Read([&](const Block& block) -> absl::StatusOr<bool> {
    bool more = true;
    for (absl::string_view records = block.records; more && !records.empty();) {
      TENON_ASSIGN_OR_RETURN(more, visit(DecodeNext(records, width, builder)));
    }
    return more;
  });
}

absl::Status Partition::PushTo(uint32_t width, Operator& next) const {
  return ReadRows(width, [&](const Batch& batch) -> absl::StatusOr<bool> {
    TENON_RETURN_IF_ERROR(next.Push(batch));
    return true;
  });
}

}  // namespace tenon
