#include "core/shuffle/spiller.h"

#include "core/base/status.h"

namespace tenon {

void Spiller::Track(const std::shared_ptr<Segment>& segment) {
  const std::lock_guard lock(mutex_);
  if (in_memory_.size() == in_memory_.capacity()) {
    std::erase_if(in_memory_, [](const std::weak_ptr<Segment>& weak) { return weak.expired(); });
    in_memory_.reserve(2 * in_memory_.size());
  }
  in_memory_.push_back(segment);
}

absl::StatusOr<bool> Spiller::SpillOne() {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Segment> segment = TakeNewestUnpinned();
  if (segment == nullptr) {
    if (spills_under_way_ == 0) return false;
    spilled_.wait(lock);
    return true;
  }
  ++spills_under_way_;
  lock.unlock();
  const absl::Status status = segment->Spill();
  lock.lock();
  --spills_under_way_;
  spilled_.notify_all();
  if (!status.ok()) in_memory_.push_back(segment);
  TENON_RETURN_IF_ERROR(status);
  return true;
}

std::shared_ptr<Segment> Spiller::TakeNewestUnpinned() {
  for (size_t index = in_memory_.size(); index-- > 0;) {
    std::shared_ptr<Segment> segment = in_memory_[index].lock();
    if (segment != nullptr && segment->is_pinned()) continue;
    in_memory_.erase(in_memory_.begin() + index);
    if (segment != nullptr) return segment;
  }
  return nullptr;
}

}  // namespace tenon
