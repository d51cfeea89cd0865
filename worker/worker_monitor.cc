#include "worker/worker_monitor.h"

#include <malloc.h>

#include <chrono>
#include <filesystem>

#include "core/base/machine.h"
#include "rpc/metrics.h"

namespace tenon {
namespace {

// Long enough that the next job of a script still finds the memory warm.
constexpr int kIdleSecondsBeforeTrim = 30;

}  // namespace

WorkerMonitor::WorkerMonitor(TaskRunner& runner, std::string scratch_folder)
    : runner_(runner), scratch_folder_(std::move(scratch_folder)), watcher_([this] { Watch(); }) {}

WorkerMonitor::~WorkerMonitor() {
  {
    const std::lock_guard lock(mutex_);
    is_stopped_ = true;
  }
  stopped_.notify_one();
  watcher_.join();
}

v1::WorkerLoad WorkerMonitor::load() const {
  v1::WorkerLoad load;
  load.set_resident_bytes(ResidentBytes());
  load.set_scratch_used_bytes(SpillArea::BytesOnDisk());
  load.set_scratch_free_bytes(scratch_free_bytes_);
  return load;
}

HttpServer::Routes WorkerMonitor::Routes() const {
  const auto readiness = [this](const std::string&) {
    return is_attached_ ? HttpResponse{"ok\n"}
                        : HttpResponse{.body = "not attached to a coordinator\n", .status = 503};
  };
  return {{"/metrics", {[this](const std::string&) { return Metrics(); }}},
          {"/readyz", {.handle = readiness, .needs_token = false}}};
}

void WorkerMonitor::Watch() {
  int idle_seconds = 0;
  uint64_t attempts = 0;
  std::unique_lock lock(mutex_);
  do {
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(scratch_folder_, error);
    scratch_free_bytes_ = error ? 0 : space.available;

    const uint64_t attempts_now = done_attempts_ + failed_attempts_;
    const bool is_idle =
        std::exchange(attempts, attempts_now) == attempts_now && runner_.store().JobIds().empty();
    idle_seconds = is_idle ? std::min(idle_seconds, kIdleSecondsBeforeTrim) + 1 : 0;
    if (idle_seconds == kIdleSecondsBeforeTrim) {
      runner_.pool().Trim();
      malloc_trim(0);
    }
  } while (!stopped_.wait_for(lock, std::chrono::seconds(1), [&] { return is_stopped_; }));
}

HttpResponse WorkerMonitor::Metrics() const {
  MetricsPage page;
  page.Add("worker_attached", "Whether the worker has a coordinator.", is_attached_ ? 1 : 0);
  page.Add("worker_threads", "Tasks that can run at once.", runner_.budget().threads);
  page.Add("worker_jobs", "Jobs for which it holds blocks.", runner_.store().JobIds().size());
  page.Start("worker_attempts_total", "Attempts that ran to their end.");
  page.AddValue(R"(outcome="done")", done_attempts_);
  page.AddValue(R"(outcome="failed")", failed_attempts_);
  page.Add("worker_scratch_used_bytes", "The size of its spill files.", SpillArea::BytesOnDisk());
  page.Add("worker_scratch_free_bytes", "The room left on its scratch disk.", scratch_free_bytes_);
  return page.Finish();
}

}  // namespace tenon
