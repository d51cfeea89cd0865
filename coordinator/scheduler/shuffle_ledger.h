#ifndef TENON_COORDINATOR_SCHEDULER_SHUFFLE_LEDGER_H_
#define TENON_COORDINATOR_SCHEDULER_SHUFFLE_LEDGER_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "core/shuffle/block.h"
#include "tenon/v1/task.pb.h"

namespace tenon {

// What is remembered of one task's output to one shuffle. It does not grow with the partitions.
struct WriterSummary {
  struct Peak {
    uint32_t partition = 0;
    uint64_t bytes = 0;
  };

  uint32_t shuffle = 0;
  uint64_t bytes = 0;
  // The few partitions that got far more than their share.
  absl::InlinedVector<Peak, 1> peaks;

  static WriterSummary Of(const v1::ShuffleOutput& output);

  // Exact for a peak, and otherwise the average.
  uint64_t EstimateBytes(uint32_t partition, uint32_t partitions) const;
};

// The sums over all the tasks that write one shuffle.
class ShuffleLedger {
 public:
  // Call once for each task. A rerun writes the same rows to the same partitions.
  void Add(const v1::ShuffleOutput& output);

  Volume partition(uint32_t index) const {
    return index < partitions_.size() ? partitions_[index] : Volume();
  }
  Volume total() const { return total_; }

  // Keys that cut the sampled records into at most `partitions` ranges of about equal bytes.
  std::vector<std::string> Splitters(uint32_t partitions) const;

 private:
  struct Sample {
    std::string key;
    uint64_t bytes = 0;

    auto operator<=>(const Sample&) const = default;
  };

  std::vector<Volume> partitions_;
  Volume total_;
  std::vector<Sample> samples_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_SHUFFLE_LEDGER_H_
