#ifndef TENON_CORE_BASE_WAITING_H_
#define TENON_CORE_BASE_WAITING_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>

#include "absl/status/status.h"

namespace tenon {

// Waits until `is_ready`, which `changed` announces, or until `cancelled`, which nothing does.
template <typename Predicate>
absl::Status WaitUnlessCancelled(std::condition_variable& changed,
                                 std::unique_lock<std::mutex>& lock,
                                 const std::atomic<bool>& cancelled, Predicate is_ready) {
  while (!changed.wait_for(lock, std::chrono::milliseconds(20), is_ready)) {
    if (cancelled) return absl::CancelledError("cancelled");
  }
  return absl::OkStatus();
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_WAITING_H_
