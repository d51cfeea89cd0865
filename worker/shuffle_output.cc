#include "worker/shuffle_output.h"

#include <array>

#include "core/base/status.h"
#include "core/shuffle/partitioner.h"

namespace tenon {
namespace {

constexpr size_t kMaxSamples = 1024;
// Any prefix of a key can divide two ranges.
constexpr size_t kSampleBytes = 128;

}  // namespace

ShuffleOutput::ShuffleOutput(const TaskContext& context, const v1::Task& task, uint32_t shuffle,
                             JobBlocks& blocks, v1::TaskResult& result)
    : attempt_(task.attempt()),
      shuffle_(shuffle),
      plan_(task.dataflow().shuffles(shuffle)),
      splitters_(task.splitters().begin(), task.splitters().end()),
      blocks_(blocks),
      result_(result),
      writer_(context, blocks.spill(), plan_.partitions()) {}

absl::Status ShuffleOutput::Push(const Batch& batch) {
  std::array<uint32_t, kMaxBatchRows> partitions;
  if (plan_.partitioning() == v1::Shuffle::PARTITIONING_RANGE) {
    PartitionByRange(batch, splitters_, partitions.data());
  } else {
    PartitionByHash(batch, plan_.partitions(), /*seed=*/0, partitions.data());
  }
  if (plan_.partitioning() == v1::Shuffle::PARTITIONING_SAMPLED) Sample(batch);
  return writer_.Add(batch, partitions.data());
}

absl::Status ShuffleOutput::Add(uint32_t partition, absl::string_view bytes) {
  const Cell cell = Cell::Of(bytes.data(), bytes.size());
  return writer_.Add({1, {&cell}}, &partition);
}

void ShuffleOutput::Sample(const Batch& batch) {
  for (uint32_t row = 0; row < batch.rows; ++row) {
    for (const Cell* slot : batch.slots) unsampled_bytes_ += slot[row].size + 1;
    while (unsampled_bytes_ >= sample_stride_) {
      unsampled_bytes_ -= sample_stride_;
      samples_.emplace_back(batch.slots[0][row].view().substr(0, kSampleBytes));
      if (samples_.size() < kMaxSamples) continue;
      for (size_t i = 0; i < kMaxSamples / 2; ++i) samples_[i] = std::move(samples_[2 * i + 1]);
      samples_.resize(kMaxSamples / 2);
      sample_stride_ *= 2;
    }
  }
}

absl::Status ShuffleOutput::Finish() {
  TENON_ASSIGN_OR_RETURN(Segments segments, writer_.Finish());
  if (segments.empty()) return absl::OkStatus();
  blocks_.Publish(attempt_, shuffle_, std::move(segments));

  v1::ShuffleOutput& output = *result_.add_shuffles();
  output.set_shuffle(shuffle_);
  for (const Volume& volume : writer_.volumes()) {
    output.add_rows(volume.rows);
    output.add_bytes(volume.bytes);
  }
  for (std::string& key : samples_) {
    v1::ShuffleOutput::Sample& sample = *output.add_samples();
    sample.set_key(std::move(key));
    sample.set_bytes(sample_stride_);
  }
  return absl::OkStatus();
}

}  // namespace tenon
