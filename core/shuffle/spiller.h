#ifndef TENON_CORE_SHUFFLE_SPILLER_H_
#define TENON_CORE_SHUFFLE_SPILLER_H_

#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "absl/status/statusor.h"
#include "core/shuffle/segment.h"

namespace tenon {

// Knows the segments that are in memory, and spills them when the pool runs short. Thread-safe.
class Spiller {
 public:
  void Track(const std::shared_ptr<Segment>& segment);

  // A MemoryPool::Reclaimer. It takes the newest segment, which is still in cache and is the last
  // to be needed.
  absl::StatusOr<bool> SpillOne();

 private:
  std::shared_ptr<Segment> TakeNewestUnpinned();

  std::mutex mutex_;
  std::condition_variable spilled_;
  std::vector<std::weak_ptr<Segment>> in_memory_;
  int spills_under_way_ = 0;
};

// Where a task's segments go when memory is short.
struct SpillTarget {
  Spiller* spiller = nullptr;
  std::shared_ptr<SpillArea> area;

  // For data that only this task reads, whose disk space is freed along with it.
  SpillTarget ForTemporaryData() const { return {spiller, area->NewSibling()}; }
};

}  // namespace tenon

#endif  // TENON_CORE_SHUFFLE_SPILLER_H_
