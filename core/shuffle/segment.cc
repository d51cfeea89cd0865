#include "core/shuffle/segment.h"

#include <bit>
#include <cstring>

#include "core/base/status.h"

namespace tenon {
namespace {

absl::Status DamageError() {
  return absl::UnavailableError(
      "spilled data failed its checksum\n  Check the disk that holds the --scratch folder.");
}

// Only a single row can make a block larger than a segment.
bool IsLargeRow(const TaskContext& context, size_t block_bytes) {
  return block_bytes > context.budget.max_segment_bytes;
}

absl::Status AdmitBlock(const TaskContext& context, size_t bytes) {
  return IsLargeRow(context, bytes) ? context.admit_large_rows() : absl::OkStatus();
}

}  // namespace

absl::StatusOr<Block> Segment::Read(const TaskContext& context, uint32_t partition,
                                    Buffer& buffer) const {
  TENON_ASSIGN_OR_RETURN(const Entry entry, Find(partition));
  if (entry.rows == 0) return Block();
  TENON_RETURN_IF_ERROR(AdmitBlock(context, entry.bytes));
  if (std::shared_ptr<const Buffer> memory = Memory()) {
    return Block{{memory->data() + entry.offset, entry.bytes}, entry.rows, std::move(memory)};
  }
  TENON_RETURN_IF_ERROR(MakeRoomForBlock(context, entry.bytes, buffer));
  TENON_RETURN_IF_ERROR(Copy(entry.offset, entry.bytes, buffer.data()));
  const absl::string_view records(buffer.data(), entry.bytes);
  if (BlockChecksum(partition, entry.rows, records) != entry.checksum) return DamageError();
  return Block{records, entry.rows, nullptr};
}

absl::StatusOr<Segment::Entry> Segment::Find(uint32_t partition) const {
  if (partition >= partitions_) return absl::InvalidArgumentError("no such partition");
  Entry entry;
  TENON_RETURN_IF_ERROR(
      Copy(partition * sizeof(Entry), sizeof(Entry), reinterpret_cast<char*>(&entry)));
  const bool fits = size_t{entry.offset} + entry.bytes <= bytes_;
  // A block that only claims to be empty must not be passed over.
  if (!fits || (entry.rows == 0 && entry.checksum != BlockChecksum(partition, 0, ""))) {
    return DamageError();
  }
  return entry;
}

absl::Status Segment::Copy(size_t offset, size_t size, char* to) const {
  if (const std::shared_ptr<const Buffer> memory = Memory()) {
    std::memcpy(to, memory->data() + offset, size);
    return absl::OkStatus();
  }
  return area_->Read({place_.descriptor, place_.offset + offset}, to, size);
}

bool Segment::is_pinned() const {
  const std::lock_guard lock(mutex_);
  return memory_.use_count() > 1;
}

absl::Status Segment::Spill() {
  const std::shared_ptr<const Buffer> memory = Memory();
  TENON_ASSIGN_OR_RETURN(const SpillArea::Place place, area_->Write({memory->data(), bytes_}));
  const std::lock_guard lock(mutex_);
  place_ = place;
  memory_.reset();
  return absl::OkStatus();
}

std::shared_ptr<const Buffer> Segment::Memory() const {
  const std::lock_guard lock(mutex_);
  return memory_;
}

absl::Status MakeRoomForBlock(const TaskContext& context, size_t bytes, Buffer& buffer) {
  if (bytes <= buffer.size()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(AdmitBlock(context, bytes));
  const size_t rounded = std::bit_ceil(bytes + kPadding) - kPadding;
  return context.pool.Ensure(buffer, IsLargeRow(context, bytes) ? bytes : rounded);
}

}  // namespace tenon
