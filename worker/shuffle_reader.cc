#include "worker/shuffle_reader.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/plan/failure.h"
#include "core/shuffle/segment_source.h"

namespace tenon {
namespace {

constexpr uint64_t kMinMessageBytes = uint64_t{32} << 10;
constexpr uint64_t kMaxMessageBytes = uint64_t{512} << 10;
// Messages in flight take this part of a task's memory, a few times over.
constexpr uint64_t kMessageShare = 64;

}  // namespace

// The blocks that one other worker sends.
class ShuffleReader::Peer {
 public:
  Peer(const v1::Manifest::Holder& holder, std::unique_ptr<BlockFetcher::Stream> stream)
      : holder_(holder), stream_(std::move(stream)) {}

  absl::StatusOr<bool> Read(const TaskContext& context, uint64_t attempt, uint32_t partition,
                            Buffer& buffer, Visitor visit) {
    while (true) {
      while (next_block_ == response_.blocks_size() && !ended_) TENON_RETURN_IF_ERROR(Receive());
      if (ended_) return true;
      const v1::FetchResponse::Block header = response_.blocks(next_block_);
      if (header.partition() != partition || header.attempt() != attempt) return true;
      ++next_block_;

      TENON_RETURN_IF_ERROR(MakeRoomForBlock(context, header.bytes(), buffer));
      TENON_RETURN_IF_ERROR(Take(buffer.data(), header.bytes()));
      const absl::string_view records(buffer.data(), header.bytes());
      if (BlockChecksum(partition, header.rows(), records) != header.checksum()) {
        return Blame("a block failed its checksum");
      }
      TENON_ASSIGN_OR_RETURN(const bool more, visit({records, header.rows(), nullptr}));
      if (!more) return false;
    }
  }

 private:
  absl::Status Receive() {
    const absl::StatusOr<bool> received = stream_->Next(response_);
    if (!received.ok()) return Blame(received.status().message());
    ended_ = !*received;
    next_block_ = 0;
    data_ = ended_ ? absl::string_view() : response_.data();
    return absl::OkStatus();
  }

  absl::Status Take(char* to, size_t size) {
    while (true) {
      const size_t count = data_.copy(to, size);
      data_.remove_prefix(count);
      to += count;
      size -= count;
      if (size == 0) return absl::OkStatus();
      TENON_RETURN_IF_ERROR(Receive());
      if (ended_) return Blame("a block was cut short");
    }
  }

  absl::Status Blame(absl::string_view cause) const {
    return BlameHolder(
        absl::UnavailableError(absl::StrCat("cannot fetch from ", holder_.address(), ": ", cause)),
        holder_.worker_id());
  }

  const v1::Manifest::Holder& holder_;
  const std::unique_ptr<BlockFetcher::Stream> stream_;
  v1::FetchResponse response_;
  int next_block_ = 0;
  // What is left of the response's.
  absl::string_view data_;
  bool ended_ = false;
};

ShuffleReader::ShuffleReader(const TaskContext& context, const BlockPlaces& places,
                             const v1::ShuffleRange& range, const v1::Manifest* manifest)
    : context_(context), places_(places), range_(range), manifest_(manifest) {
  if (manifest == nullptr) return;
  first_writer_ = range.writers().first();
  end_writer_ =
      range.has_writers() ? first_writer_ + range.writers().count() : manifest->attempts_size();
}

ShuffleReader::~ShuffleReader() = default;

Partition ShuffleReader::partition(uint32_t position) {
  const v1::Size& size = range_.sizes(position);
  return {this, range_.first_partition() + position, {size.rows(), size.bytes()}};
}

absl::Status ShuffleReader::Read(uint32_t partition, Visitor visit) {
  const uint64_t expected_rows = range_.sizes(partition - range_.first_partition()).rows();
  if (expected_rows == 0) {
    last_read_ = {};
    if (next_partition_ == partition) ++*next_partition_;
    return absl::OkStatus();
  }
  if (std::exchange(next_partition_, std::nullopt) != partition) CallPeers(partition);

  Volume read;
  const auto count_and_visit = [&](const Block& block) -> absl::StatusOr<bool> {
    TENON_RETURN_IF_ERROR(context_.CheckCancelled());
    read += {block.rows, block.records.size()};
    if (read.rows > expected_rows) return absl::UnavailableError("a partition has too many rows");
    return visit(block);
  };
  for (uint32_t writer = first_writer_; writer < end_writer_; ++writer) {
    const uint64_t attempt = manifest_->attempts(writer);
    if (attempt == 0) continue;
    const auto peer = peers_.find(manifest_->attempt_holders(writer));
    TENON_ASSIGN_OR_RETURN(const bool more, peer == peers_.end()
                                                ? ReadLocal(attempt, partition, count_and_visit)
                                                : peer->second->Read(context_, attempt, partition,
                                                                     buffer_, count_and_visit));
    if (!more) return absl::OkStatus();
  }
  if (!range_.has_writers() && read.rows != expected_rows) {
    return absl::UnavailableError(absl::StrCat("read ", read.rows, " rows of a partition to which ",
                                               expected_rows, " were written"));
  }
  last_read_ = read;
  next_partition_ = partition + 1;
  if (buffer_.size() > context_.budget.max_segment_bytes) buffer_ = Buffer();
  return absl::OkStatus();
}

void ShuffleReader::CallPeers(uint32_t first_partition) {
  peers_.clear();
  std::map<uint32_t, v1::FetchRequest> requests;
  for (uint32_t writer = first_writer_; writer < end_writer_; ++writer) {
    const uint32_t holder = manifest_->attempt_holders(writer);
    const uint64_t attempt = manifest_->attempts(writer);
    if (attempt != 0 && manifest_->holders(holder).worker_id() != places_.worker_id) {
      requests[holder].add_attempts(attempt);
    }
  }
  for (auto& [holder, request] : requests) {
    request.set_job_id(manifest_->job_id());
    request.set_shuffle(range_.shuffle());
    request.set_first_partition(first_partition);
    request.set_partitions(range_.first_partition() + partitions() - first_partition);
    request.set_message_bytes(
        std::clamp(context_.budget.task_bytes / kMessageShare / requests.size(), kMinMessageBytes,
                   kMaxMessageBytes));
    const v1::Manifest::Holder& place = manifest_->holders(holder);
    peers_[holder] = std::make_unique<Peer>(
        place, places_.remote->Fetch(place.address(), request, context_.cancelled));
  }
}

absl::StatusOr<bool> ShuffleReader::ReadLocal(uint64_t attempt, uint32_t partition, Visitor visit) {
  const auto segments = places_.local.Find(attempt, range_.shuffle());
  if (!segments.ok()) return BlameHolder(segments.status(), places_.worker_id);
  bool visitor_failed = false;
  absl::StatusOr<bool> more =
      ReadSegments(context_, **segments, partition, buffer_, [&](const Block& block) {
        absl::StatusOr<bool> result = visit(block);
        visitor_failed = !result.ok();
        return result;
      });
  if (visitor_failed || !absl::IsUnavailable(more.status())) return more;
  return BlameHolder(more.status(), places_.worker_id);
}

}  // namespace tenon
