#include "worker/block_service.h"

#include <algorithm>
#include <vector>

#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "rpc/server.h"
#include "rpc/transport.h"
#include "tenon/v1/worker_service.grpc.pb.h"

namespace tenon {
namespace {

constexpr size_t kMinMessageBytes = size_t{4} << 10;
constexpr size_t kMaxMessageBytes = size_t{1} << 20;

// Packs blocks into messages of a fixed size, so that a large one is never in memory whole.
class BlockSender {
 public:
  BlockSender(grpc::ServerWriter<v1::FetchResponse>& writer, size_t message_bytes)
      : writer_(writer),
        message_bytes_(std::clamp(message_bytes, kMinMessageBytes, kMaxMessageBytes)) {}

  absl::Status Add(const Segment& segment, uint32_t partition, uint64_t attempt) {
    TENON_ASSIGN_OR_RETURN(const Segment::Entry entry, segment.Find(partition));
    if (entry.rows == 0) return absl::OkStatus();
    v1::FetchResponse::Block& block = *message_.add_blocks();
    block.set_partition(partition);
    block.set_attempt(attempt);
    block.set_rows(entry.rows);
    block.set_bytes(entry.bytes);
    block.set_checksum(entry.checksum);

    std::string& data = *message_.mutable_data();
    for (size_t sent = 0; sent < entry.bytes;) {
      const size_t count = std::min(entry.bytes - sent, message_bytes_ - used_);
      if (data.size() < used_ + count) data.resize(used_ + count);
      TENON_RETURN_IF_ERROR(segment.Copy(entry.offset + sent, count, data.data() + used_));
      sent += count;
      used_ += count;
      if (used_ == message_bytes_) TENON_RETURN_IF_ERROR(Flush());
    }
    return absl::OkStatus();
  }

  absl::Status Flush() {
    if (used_ == 0) return absl::OkStatus();
    std::string& data = *message_.mutable_data();
    data.resize(std::exchange(used_, 0));
    if (Failpoint("fetch.send")) data[data.size() / 2] ^= 1;
    if (!writer_.Write(message_)) return absl::CancelledError("the reader has gone");
    message_.clear_blocks();
    return absl::OkStatus();
  }

 private:
  grpc::ServerWriter<v1::FetchResponse>& writer_;
  const size_t message_bytes_;
  v1::FetchResponse message_;
  size_t used_ = 0;
};

class BlockService final : public v1::Blocks::Service {
 public:
  BlockService(const Credentials& credentials, const ShuffleStore& store)
      : credentials_(credentials), store_(store) {}

  grpc::Status Fetch(grpc::ServerContext* context, const v1::FetchRequest* request,
                     grpc::ServerWriter<v1::FetchResponse>* writer) override {
    return ToGrpc(Serve(*context, *request, *writer));
  }

 private:
  absl::Status Serve(const grpc::ServerContext& context, const v1::FetchRequest& request,
                     grpc::ServerWriter<v1::FetchResponse>& writer) const {
    TENON_RETURN_IF_ERROR(CheckToken(credentials_, context));
    if (request.attempts().empty()) return absl::InvalidArgumentError("a fetch must name attempts");
    Failpoint("fetch.start");
    TENON_ASSIGN_OR_RETURN(const std::shared_ptr<JobBlocks> job, store_.Find(request.job_id()));
    std::vector<std::shared_ptr<const Segments>> outputs;
    for (const uint64_t attempt : request.attempts()) {
      TENON_ASSIGN_OR_RETURN(outputs.emplace_back(), job->Find(attempt, request.shuffle()));
    }

    BlockSender sender(writer, request.message_bytes());
    for (uint32_t offset = 0; offset < request.partitions(); ++offset) {
      for (size_t index = 0; index < outputs.size(); ++index) {
        for (const auto& segment : *outputs[index]) {
          TENON_RETURN_IF_ERROR(
              sender.Add(*segment, request.first_partition() + offset, request.attempts(index)));
        }
      }
    }
    return sender.Flush();
  }

  const Credentials& credentials_;
  const ShuffleStore& store_;
};

}  // namespace

std::unique_ptr<grpc::Service> NewBlockService(const Credentials& credentials,
                                               const ShuffleStore& store) {
  return std::make_unique<BlockService>(credentials, store);
}

}  // namespace tenon
