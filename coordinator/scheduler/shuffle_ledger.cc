#include "coordinator/scheduler/shuffle_ledger.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr size_t kMaxPeaks = 4;
constexpr size_t kMaxSamples = 32768;

}  // namespace

WriterSummary WriterSummary::Of(const v1::ShuffleOutput& output) {
  WriterSummary summary = {.shuffle = output.shuffle()};
  for (const uint64_t bytes : output.bytes()) summary.bytes += bytes;
  const uint32_t partitions = output.bytes_size();
  for (uint32_t partition = 0; partition < partitions; ++partition) {
    const uint64_t bytes = output.bytes(partition);
    if (bytes <= summary.bytes / partitions * 2) continue;
    if (summary.peaks.size() < kMaxPeaks) summary.peaks.emplace_back();
    Peak& least = *std::ranges::min_element(summary.peaks, {}, &Peak::bytes);
    if (bytes > least.bytes) least = {partition, bytes};
  }
  return summary;
}

uint64_t WriterSummary::EstimateBytes(uint32_t partition, uint32_t partitions) const {
  const auto* peak = std::ranges::find(peaks, partition, &Peak::partition);
  return peak != peaks.end() ? peak->bytes : bytes / partitions;
}

void ShuffleLedger::Add(const v1::ShuffleOutput& output) {
  partitions_.resize(output.rows_size());
  for (size_t index = 0; index < partitions_.size(); ++index) {
    const Volume volume = {output.rows(index), output.bytes(index)};
    partitions_[index] += volume;
    total_ += volume;
  }
  for (const v1::ShuffleOutput::Sample& sample : output.samples()) {
    samples_.push_back({sample.key(), sample.bytes()});
  }
  if (samples_.size() <= kMaxSamples) return;

  // Merges neighbours until each sample stands for about as much as the others.
  std::ranges::sort(samples_);
  const uint64_t enough_bytes = total_.bytes / (kMaxSamples / 4);
  std::vector<Sample> merged;
  for (Sample& sample : samples_) {
    if (!merged.empty() && merged.back().bytes + sample.bytes <= enough_bytes) {
      merged.back().bytes += sample.bytes;
    } else {
      merged.push_back(std::move(sample));
    }
  }
  samples_ = std::move(merged);
}

std::vector<std::string> ShuffleLedger::Splitters(uint32_t partitions) const {
  std::vector<Sample> sorted = samples_;
  std::ranges::sort(sorted);
  uint64_t sampled_bytes = 0;
  for (const Sample& sample : sorted) sampled_bytes += sample.bytes;

  const uint64_t range_bytes = sampled_bytes / partitions + 1;
  std::vector<std::string> splitters;
  uint64_t bytes_before = 0;
  uint64_t next_cut = range_bytes;
  for (Sample& sample : sorted) {
    if (bytes_before >= next_cut && (splitters.empty() || splitters.back() != sample.key)) {
      splitters.push_back(std::move(sample.key));
      next_cut = (bytes_before / range_bytes + 1) * range_bytes;
    }
    bytes_before += sample.bytes;
  }
  return splitters;
}

}  // namespace tenon
