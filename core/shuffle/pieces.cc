#include "core/shuffle/pieces.h"

#include <algorithm>
#include <cstring>

#include "core/base/status.h"

namespace tenon {
namespace {

// Rows in memory are numbered with 31 bits, and a shard's numbers start at a multiple of 64.
constexpr uint64_t kMaxRows = uint64_t{1} << 30;

// The largest piece with the partition's own mix of rows and bytes.
Volume PieceCapacity(Volume whole, uint64_t bytes_per_row, uint64_t limit_bytes) {
  if (Fits(whole, bytes_per_row, limit_bytes)) return whole;
  const auto rows = static_cast<double>(whole.rows);
  const auto bytes = static_cast<double>(whole.bytes);
  const double share = std::min(limit_bytes / (bytes + rows * bytes_per_row), kMaxRows / rows);
  return {static_cast<uint64_t>(rows * share), static_cast<uint64_t>(bytes * share)};
}

}  // namespace

bool Fits(Volume volume, uint64_t bytes_per_row, uint64_t limit_bytes) {
  return volume.rows <= kMaxRows && volume.bytes + volume.rows * bytes_per_row <= limit_bytes;
}

absl::Status ForEachPiece(const TaskContext& context, const Partition& partition,
                          uint64_t bytes_per_row,
                          absl::FunctionRef<absl::Status(const Piece&)> visit) {
  const Volume capacity = PieceCapacity(partition.volume, bytes_per_row, context.budget.task_bytes);
  Buffer buffer;
  Volume held;
  uint64_t first_row = 0;
  const auto release = [&](const Block& block) {
    held = {};
    return visit({block, std::exchange(first_row, first_row + block.rows)});
  };
  const auto release_held = [&] {
    return release({{buffer.data(), held.bytes}, static_cast<uint32_t>(held.rows), nullptr});
  };

  TENON_RETURN_IF_ERROR(partition.Read([&](const Block& block) -> absl::StatusOr<bool> {
    const auto overflows = [&] {
      return held.rows + block.rows > capacity.rows ||
             held.bytes + block.records.size() > capacity.bytes;
    };
    if (overflows() && held.rows != 0) TENON_RETURN_IF_ERROR(release_held());
    if (overflows() || block.rows == partition.volume.rows) {
      // A block that is a piece by itself needs no copy.
      buffer = Buffer();
      TENON_RETURN_IF_ERROR(release(block));
      return true;
    }
    TENON_RETURN_IF_ERROR(context.pool.Ensure(buffer, capacity.bytes));
    std::memcpy(buffer.data() + held.bytes, block.records.data(), block.records.size());
    held += {block.rows, block.records.size()};
    return true;
  }));
  return held.rows != 0 || first_row == 0 ? release_held() : absl::OkStatus();
}

}  // namespace tenon
