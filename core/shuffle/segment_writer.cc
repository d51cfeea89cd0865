#include "core/shuffle/segment_writer.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/base/status.h"
#include "core/row/record.h"

namespace tenon {
namespace {

constexpr size_t kMinSegmentBytes = size_t{2} << 20;
// A smaller block is read, and sent, at a higher cost for each row.
constexpr size_t kWantedBlockBytes = size_t{16} << 10;
// A small job stops here, and never touches a huge page.
constexpr size_t kFirstCapacity = size_t{128} << 10;
// Shorter records leave a segment partly empty. That bounds the table that one block can need.
constexpr size_t kBytesPerTicket = 17;

size_t FullCapacity(const Budget& budget, size_t partitions, size_t index_bytes) {
  const size_t wanted = std::max(kMinSegmentBytes, std::bit_floor(partitions * kWantedBlockBytes));
  const size_t bytes = std::min<size_t>(wanted, budget.max_segment_bytes);
  return bytes - std::min(index_bytes + kPadding, bytes / 2);
}

inline size_t RecordSize(const Cell* const* slots, size_t width, uint32_t row) {
  size_t bytes = 0;
  for (size_t slot = 0; slot < width; ++slot) bytes += EncodedSize(slots[slot][row]);
  return bytes;
}

inline char* EncodeRecord(const Cell* const* slots, size_t width, uint32_t row, char* to) {
  for (size_t slot = 0; slot < width; ++slot) to = EncodeSlot(Cell(slots[slot][row]), to);
  return to;
}

// Writes nothing past the end, where another partition's block may begin.
inline void CopyExactly(const char* from, size_t size, char* to) {
  if (size >= 16 && size <= 32) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size > 32 && size <= 64) {
    std::memcpy(to, from, 32);
    std::memcpy(to + size - 32, from + size - 32, 32);
  } else {
    std::memcpy(to, from, size);
  }
}

}  // namespace

SegmentWriter::SegmentWriter(const TaskContext& context, SpillTarget target, uint32_t partitions)
    : context_(context),
      target_(std::move(target)),
      entries_(partitions),
      full_capacity_(FullCapacity(context.budget, partitions, index_bytes())),
      volumes_(partitions) {}

absl::Status SegmentWriter::Add(const Batch& batch, const uint32_t* partitions) {
  for (uint32_t row = 0; (row = Gather(batch, partitions, row)) < batch.rows;) {
    const size_t bytes = RecordSize(batch.slots.data(), batch.slots.size(), row);
    if (bytes > full_capacity_) {
      TENON_RETURN_IF_ERROR(AddAlone(batch, row, partitions[row], bytes));
      ++row;
    } else if (capacity_ < full_capacity_) {
      TENON_RETURN_IF_ERROR(
          Resize(capacity_ == 0 ? std::min(kFirstCapacity, full_capacity_) : full_capacity_));
    } else {
      TENON_RETURN_IF_ERROR(Flush());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Segments> SegmentWriter::Finish() {
  TENON_RETURN_IF_ERROR(Flush());
  gathered_ = Buffer();
  return std::move(segments_);
}

uint32_t SegmentWriter::Gather(const Batch& batch, const uint32_t* partitions, uint32_t first) {
  const Cell* const* const slots = batch.slots.data();
  const size_t width = batch.slots.size();
  const uint32_t last = std::min(batch.rows, first + (max_rows_ - rows_));
  Segment::Entry* const entries = entries_.data();
  Ticket* ticket = tickets() + rows_;
  char* to = gathered_.data() + bytes_;
  size_t room = capacity_ - bytes_;
  uint32_t row = first;
  for (; row < last; ++row) {
    const size_t bytes = RecordSize(slots, width, row);
    if (bytes > room) break;
    room -= bytes;
    to = EncodeRecord(slots, width, row, to);
    const uint32_t partition = partitions[row];
    *ticket++ = {partition, static_cast<uint32_t>(bytes)};
    entries[partition].bytes += bytes;
    ++entries[partition].rows;
  }
  bytes_ = capacity_ - room;
  rows_ += row - first;
  return row;
}

absl::Status SegmentWriter::Resize(size_t capacity) {
  const size_t offset = (capacity / kPadding + 2) * kPadding;
  const uint32_t max_rows = capacity / kBytesPerTicket + 1;
  TENON_ASSIGN_OR_RETURN(Buffer larger, context_.pool.Allocate(offset + max_rows * sizeof(Ticket)));
  std::copy_n(gathered_.data(), bytes_, larger.data());
  std::copy_n(tickets(), rows_, reinterpret_cast<Ticket*>(larger.data() + offset));
  gathered_ = std::move(larger);
  capacity_ = capacity;
  tickets_offset_ = offset;
  max_rows_ = max_rows;
  return absl::OkStatus();
}

absl::Status SegmentWriter::AddAlone(const Batch& batch, uint32_t row, uint32_t partition,
                                     size_t bytes) {
  if (bytes > size_t{1} << 31) return absl::ResourceExhaustedError("a row is larger than 2 GiB");
  TENON_RETURN_IF_ERROR(Flush());
  TENON_ASSIGN_OR_RETURN(Buffer contents, context_.pool.Allocate(index_bytes() + bytes));
  entries_[partition].bytes = bytes;
  entries_[partition].rows = 1;
  LayOut();
  EncodeRecord(batch.slots.data(), batch.slots.size(), row, contents.data() + index_bytes());
  return Seal(std::move(contents), index_bytes() + bytes);
}

absl::Status SegmentWriter::Flush() {
  if (rows_ == 0) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(context_.CheckCancelled());
  TENON_ASSIGN_OR_RETURN(Buffer contents, context_.pool.Allocate(index_bytes() + bytes_));
  LayOut();
  if (entries_.size() == 1) {
    std::memcpy(contents.data() + index_bytes(), gathered_.data(), bytes_);
  } else {
    std::vector<char*> ends;
    ends.reserve(entries_.size());
    for (const Segment::Entry& entry : entries_) ends.push_back(contents.data() + entry.offset);
    const char* from = gathered_.data();
    for (const Ticket ticket : absl::MakeConstSpan(tickets(), rows_)) {
      char* const to = std::exchange(ends[ticket.partition], ends[ticket.partition] + ticket.bytes);
      // There are more partitions than the processor has prefetch streams.
      __builtin_prefetch(to + 2 * kPadding, 1);
      CopyExactly(from, ticket.bytes, to);
      from += ticket.bytes;
    }
  }
  rows_ = 0;
  return Seal(std::move(contents), index_bytes() + std::exchange(bytes_, 0));
}

void SegmentWriter::LayOut() {
  size_t offset = index_bytes();
  for (Segment::Entry& entry : entries_) entry.offset = std::exchange(offset, offset + entry.bytes);
}

absl::Status SegmentWriter::Seal(Buffer contents, size_t bytes) {
  for (uint32_t partition = 0; partition < entries_.size(); ++partition) {
    Segment::Entry entry = std::exchange(entries_[partition], {});
    entry.checksum =
        BlockChecksum(partition, entry.rows, {contents.data() + entry.offset, entry.bytes});
    contents.As<Segment::Entry>()[partition] = entry;
    volumes_[partition] += {entry.rows, entry.bytes};
  }
  auto segment =
      std::make_shared<Segment>(std::move(contents), bytes, entries_.size(), target_.area);
  segments_.push_back(segment);
  if (context_.budget.always_spill) return segment->Spill();
  target_.spiller->Track(segment);
  return absl::OkStatus();
}

}  // namespace tenon
