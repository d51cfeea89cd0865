#include "worker/table_memory.h"

#include "core/base/status.h"
#include "core/base/waiting.h"

namespace tenon {

template <typename Predicate>
void TableMemory::DropIdle(Predicate should_drop) {
  std::erase_if(cached_, [&](const auto& entry) {
    const bool drop = entry.second.broadcast.use_count() == 1 && should_drop(entry);
    if (drop) used_bytes_ -= entry.second.bytes;
    return drop;
  });
}

TableMemory::Lease::~Lease() {
  const std::lock_guard lock(memory_.mutex_);
  broadcasts_.clear();
  memory_.used_bytes_ -= own_bytes_;
  --memory_.leases_;
  memory_.DropIdle([](const auto& entry) { return entry.second.job_ended; });
  memory_.changed_.notify_all();
}

absl::StatusOr<std::unique_ptr<TableMemory::Lease>> TableMemory::Acquire(
    const Need& need, const std::atomic<bool>& cancelled) {
  std::unique_lock lock(mutex_);
  const auto place = waiting_.insert(waiting_.end(), &need);
  const absl::Status status = WaitUnlessCancelled(
      changed_, lock, cancelled, [&] { return waiting_.front() == &need && MakeRoom(need); });
  waiting_.erase(place);
  changed_.notify_all();
  TENON_RETURN_IF_ERROR(status);
  // A job's tasks are cancelled before it is released, so this keeps its tables from coming back.
  if (cancelled) return absl::CancelledError("cancelled");

  auto lease = std::make_unique<Lease>(*this, need.own_bytes);
  ++leases_;
  used_bytes_ += need.own_bytes;
  for (const auto& [join, bytes] : need.broadcast_bytes) {
    Cached& cached = cached_[{need.job_id, join}];
    if (cached.broadcast == nullptr) {
      cached = {std::make_shared<Broadcast>(), bytes};
      used_bytes_ += bytes;
    }
    lease->broadcasts_[join] = cached.broadcast;
  }
  return lease;
}

void TableMemory::ReleaseJob(const std::string& job_id) {
  const std::lock_guard lock(mutex_);
  for (auto& [key, cached] : cached_) cached.job_ended |= key.first == job_id;
  DropIdle([](const auto& entry) { return entry.second.job_ended; });
  changed_.notify_all();
}

bool TableMemory::MakeRoom(const Need& need) {
  uint64_t wanted = need.own_bytes;
  for (const auto& [join, bytes] : need.broadcast_bytes) {
    if (!cached_.contains({need.job_id, join})) wanted += bytes;
  }
  const auto fits = [&] { return used_bytes_ + wanted <= limit_bytes_; };
  DropIdle([&](const auto& entry) {
    const auto& [job_id, join] = entry.first;
    return !fits() && (job_id != need.job_id || !need.broadcast_bytes.contains(join));
  });
  // A task that needs more than the limit runs alone, and the pool has the last word.
  return fits() || leases_ == 0;
}

}  // namespace tenon
