#ifndef TENON_WORKER_SHUFFLE_OUTPUT_H_
#define TENON_WORKER_SHUFFLE_OUTPUT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "core/row/operator.h"
#include "core/shuffle/segment_writer.h"
#include "tenon/v1/task.pb.h"
#include "worker/shuffle_store.h"

namespace tenon {

// What one attempt writes to one shuffle. Finish publishes the blocks, and describes them in the
// attempt's result.
class ShuffleOutput final : public Operator {
 public:
  ShuffleOutput(const TaskContext& context, const v1::Task& task, uint32_t shuffle,
                JobBlocks& blocks, v1::TaskResult& result);

  absl::Status Push(const Batch& batch) override;

  // Adds a record of one slot to a given partition. `bytes` is padded.
  absl::Status Add(uint32_t partition, absl::string_view bytes);

  absl::Status Finish() override;

 private:
  void Sample(const Batch& batch);

  const uint64_t attempt_;
  const uint32_t shuffle_;
  const v1::Shuffle& plan_;
  const std::vector<std::string> splitters_;
  JobBlocks& blocks_;
  v1::TaskResult& result_;
  SegmentWriter writer_;

  // One for each `sample_stride_` bytes.
  std::vector<std::string> samples_;
  uint64_t sample_stride_ = 1;
  uint64_t unsampled_bytes_ = 0;
};

}  // namespace tenon

#endif  // TENON_WORKER_SHUFFLE_OUTPUT_H_
