#include "worker/coordinator_link.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/log.h"
#include "rpc/outbox.h"
#include "rpc/transport.h"
#include "tenon/v1/worker_service.grpc.pb.h"
#include "worker/executor.h"

namespace tenon {
namespace {

using std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;

constexpr milliseconds kWatchInterval(50);
constexpr milliseconds kFirstRetry(50);
constexpr milliseconds kLastRetry(1000);
constexpr milliseconds kWelcomeWait(10000);
// Within the 30 s that Kubernetes allows before it kills.
constexpr milliseconds kDrainWait(25000);
constexpr int kHeartbeatsPerLease = 10;
// A file that comes or goes at the wrong moment can make one check of the roots fail.
constexpr int kRefusalsBeforeExit = 3;

class Link {
 public:
  Link(const LinkOptions& options, TaskRunner& runner)
      : options_(options),
        executor_(runner, [this](v1::TaskResult result) { Report(std::move(result)); }) {}

  // Runs one call to its end.
  absl::Status Attach() {
    v1::WorkerLink::Stub stub(OpenChannel(options_.coordinator, options_.credentials));
    grpc::ClientContext context;
    AddToken(options_.credentials, context);
    lease_ = milliseconds(0);
    has_ended_ = false;
    std::thread watcher([&] { Watch(context); });

    const auto stream = stub.Attach(&context);
    {
      Outbox<v1::WorkerMessage> outbox(
          [&](const v1::WorkerMessage& message) { return stream->Write(message); });
      v1::WorkerMessage hello;
      *hello.mutable_hello() = options_.make_hello();
      outbox.Send(std::move(hello));
      SetOutbox(&outbox);
      for (v1::CoordinatorMessage message; stream->Read(&message);) Handle(message);
      SetOutbox(nullptr);
    }
    options_.monitor.SetAttached(false);
    executor_.CancelAll();
    manifests_.clear();
    watcher.join();
    return FromGrpc(stream->Finish());
  }

  bool was_welcomed() const { return lease_.count() != 0; }

 private:
  void SetOutbox(Outbox<v1::WorkerMessage>* outbox) {
    const std::lock_guard lock(mutex_);
    outbox_ = outbox;
    has_ended_ = outbox == nullptr;
    attempts_.clear();
    changed_.notify_all();
  }

  // Sends heartbeats, and ends the call when it is time. It never touches storage.
  void Watch(grpc::ClientContext& context) {
    Clock::time_point give_up = Clock::now() + kWelcomeWait;
    Clock::time_point next_heartbeat;
    bool is_draining = false;
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, kWatchInterval, [&] { return has_ended_; })) {
      const Clock::time_point now = Clock::now();
      const bool is_attached = lease_.count() != 0;
      if (options_.stop_requests >= (is_attached ? 2 : 1) ||
          ((!is_attached || is_draining) && now > give_up)) {
        context.TryCancel();
      }
      if (!is_attached) continue;
      v1::WorkerMessage message;
      if (options_.stop_requests != 0 && !std::exchange(is_draining, true)) {
        LogInfo("draining");
        give_up = now + kDrainWait;
        message.mutable_drain();
        outbox_->Send(message);
      } else if (now >= next_heartbeat) {
        next_heartbeat = now + lease_ / kHeartbeatsPerLease;
        *message.mutable_heartbeat()->mutable_load() = options_.monitor.load();
        outbox_->Send(message);
      }
    }
  }

  void Handle(v1::CoordinatorMessage& message) {
    if (message.has_welcome()) {
      options_.monitor.SetAttached(true);
      LogInfo("joined the coordinator at ", options_.coordinator);
      // The coordinator should have given up on a silent worker before its readers do.
      options_.fetch_patience_ms = int64_t{2} * message.welcome().lease_ms();
      const std::lock_guard lock(mutex_);
      lease_ = milliseconds(message.welcome().lease_ms());
    } else if (message.has_manifest()) {
      auto manifest = std::make_shared<const v1::Manifest>(std::move(*message.mutable_manifest()));
      manifests_[manifest->job_id()][manifest->shuffle()] = manifest;
    } else if (message.has_task()) {
      {
        const std::lock_guard lock(mutex_);
        attempts_[message.task().attempt()] = message.task().job_id();
      }
      const auto& manifests = manifests_[message.task().job_id()];
      executor_.Start({std::move(*message.mutable_task()), manifests});
    } else if (message.has_cancel_attempt()) {
      executor_.Cancel(message.cancel_attempt());
    } else if (message.has_release_job()) {
      manifests_.erase(message.release_job());
      executor_.ReleaseJob(message.release_job());
    }
  }

  void Report(v1::TaskResult result) {
    const std::lock_guard lock(mutex_);
    const auto job_id = attempts_.extract(result.attempt());
    // An attempt from an earlier call is void.
    if (job_id.empty()) return;
    if (result.failure().code() != static_cast<int>(absl::StatusCode::kCancelled)) {
      options_.monitor.CountAttempt(result.has_failure());
      if (result.has_failure()) {
        LogWarning("job ", job_id.mapped(), " attempt ", result.attempt(),
                   " failed: ", result.failure().message());
      }
    }
    v1::WorkerMessage message;
    *message.mutable_result() = std::move(result);
    if (Failpoint("result.repeat")) outbox_->Send(message);
    outbox_->Send(std::move(message));
  }

  const LinkOptions& options_;
  // By job and shuffle.
  std::map<std::string, decltype(Assignment::manifests)> manifests_;

  std::mutex mutex_;
  std::condition_variable changed_;
  // All about the current call. The lease is zero until the welcome.
  Outbox<v1::WorkerMessage>* outbox_ = nullptr;
  milliseconds lease_{0};
  bool has_ended_ = false;
  // With the id of each one's job.
  std::map<uint64_t, std::string> attempts_;

  // Last, so that its threads end while the rest still stands.
  Executor executor_;
};

}  // namespace

absl::Status ServeCoordinator(const LinkOptions& options, TaskRunner& runner) {
  Link link(options, runner);
  milliseconds retry = kFirstRetry;
  int refusals = 0;
  std::string last_complaint;
  while (true) {
    const absl::Status status = link.Attach();
    if (options.stop_requests != 0) return absl::OkStatus();
    if (link.was_welcomed()) {
      retry = kFirstRetry;
      refusals = 0;
      last_complaint.clear();
    }
    const bool is_refusal = absl::IsUnauthenticated(status) || absl::IsFailedPrecondition(status);
    if (is_refusal && ++refusals == kRefusalsBeforeExit) {
      return absl::FailedPreconditionError(
          absl::StrCat(options.coordinator, " refused this worker: ", status.message()));
    }
    if (!is_refusal &&
        std::exchange(last_complaint, std::string(status.message())) != status.message()) {
      LogWarning("no connection to ", options.coordinator,
                 ", will keep trying: ", status.message());
    }
    std::this_thread::sleep_for(retry);
    retry = std::min(2 * retry, kLastRetry);
  }
}

}  // namespace tenon
