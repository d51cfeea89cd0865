#include "worker/block_client.h"

#include <chrono>
#include <map>
#include <mutex>

#include "absl/strings/str_cat.h"
#include "rpc/transport.h"
#include "tenon/v1/worker_service.grpc.pb.h"

namespace tenon {
namespace {

constexpr std::chrono::milliseconds kPollInterval(20);
// Workers come and go, and their channels should not pile up.
constexpr std::chrono::minutes kIdleChannelAge(5);

class ChannelCache {
 public:
  explicit ChannelCache(const Credentials& credentials) : credentials_(credentials) {}

  std::shared_ptr<grpc::Channel> Get(const std::string& address) {
    const auto now = std::chrono::steady_clock::now();
    const std::lock_guard lock(mutex_);
    if (!channels_.contains(address)) {
      std::erase_if(channels_, [&](const auto& entry) {
        const Cached& cached = entry.second;
        return now - cached.last_used > kIdleChannelAge ||
               (cached.channel.use_count() == 1 &&
                cached.channel->GetState(false) != GRPC_CHANNEL_READY);
      });
      channels_[address].channel = OpenChannel(address, credentials_);
    }
    channels_[address].last_used = now;
    return channels_[address].channel;
  }

  // A channel that has failed backs off, and would fail the next fetch without trying.
  void Forget(const std::string& address) {
    const std::lock_guard lock(mutex_);
    channels_.erase(address);
  }

 private:
  struct Cached {
    std::shared_ptr<grpc::Channel> channel;
    std::chrono::steady_clock::time_point last_used;
  };

  const Credentials& credentials_;
  std::mutex mutex_;
  std::map<std::string, Cached> channels_;
};

// Uses the asynchronous API, one operation at a time, because the other cannot stop waiting.
class FetchCall final : public BlockFetcher::Stream {
 public:
  FetchCall(ChannelCache& channels, const Credentials& credentials, std::string address,
            const v1::FetchRequest& request, std::chrono::milliseconds patience,
            const std::atomic<bool>& cancelled)
      : channels_(channels),
        address_(std::move(address)),
        patience_(patience),
        cancelled_(cancelled),
        stub_(channels.Get(address_)) {
    AddToken(credentials, context_);
    reader_ = stub_.AsyncFetch(&context_, request, &queue_, this);
  }

  ~FetchCall() override {
    context_.TryCancel();
    queue_.Shutdown();
    void* tag = nullptr;
    for (bool ok = false; queue_.Next(&tag, &ok);) {
    }
  }

  absl::StatusOr<bool> Next(v1::FetchResponse& response) override {
    if (!std::exchange(is_started_, true) && !Await()) return Finish();
    reader_->Read(&response, this);
    return Await() ? true : Finish();
  }

 private:
  // Whether the operation under way succeeded.
  bool Await() {
    // Counting polls, not time, forgives this process its own pauses.
    for (auto polls_left = patience_ / kPollInterval;; --polls_left) {
      void* tag = nullptr;
      bool ok = false;
      if (queue_.AsyncNext(&tag, &ok, std::chrono::system_clock::now() + kPollInterval) ==
          grpc::CompletionQueue::GOT_EVENT) {
        return ok;
      }
      timed_out_ |= polls_left <= 0;
      if (timed_out_ || cancelled_) context_.TryCancel();
    }
  }

  absl::StatusOr<bool> Finish() {
    grpc::Status status;
    reader_->Finish(&status, this);
    Await();
    if (status.ok()) return false;
    channels_.Forget(address_);
    return absl::UnavailableError(timed_out_
                                      ? absl::StrCat("no answer in ", patience_.count(), " ms")
                                      : std::string(FromGrpc(status).message()));
  }

  ChannelCache& channels_;
  const std::string address_;
  const std::chrono::milliseconds patience_;
  const std::atomic<bool>& cancelled_;

  v1::Blocks::Stub stub_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::ClientAsyncReader<v1::FetchResponse>> reader_;
  bool is_started_ = false;
  bool timed_out_ = false;
};

class BlockClient final : public BlockFetcher {
 public:
  BlockClient(const Credentials& credentials, const std::atomic<int64_t>& patience_ms)
      : credentials_(credentials), patience_ms_(patience_ms), channels_(credentials) {}

  std::unique_ptr<Stream> Fetch(const std::string& address, const v1::FetchRequest& request,
                                const std::atomic<bool>& cancelled) override {
    return std::make_unique<FetchCall>(channels_, credentials_, address, request,
                                       std::chrono::milliseconds(patience_ms_), cancelled);
  }

 private:
  const Credentials& credentials_;
  const std::atomic<int64_t>& patience_ms_;
  ChannelCache channels_;
};

}  // namespace

std::unique_ptr<BlockFetcher> NewBlockClient(const Credentials& credentials,
                                             const std::atomic<int64_t>& patience_ms) {
  return std::make_unique<BlockClient>(credentials, patience_ms);
}

}  // namespace tenon
