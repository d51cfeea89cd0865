#include "coordinator/scheduler/shuffle_ledger.h"

#include <algorithm>
#include <numeric>

#include "absl/types/span.h"

namespace tenon {
namespace {

constexpr size_t kMaxPeaks = 4;
constexpr size_t kMaxSamples = 32768;

}  // namespace

WriterSummary WriterSummary::Of(const v1::ShuffleOutput& output) {
  const absl::Span<const uint64_t> sizes = output.bytes();
  WriterSummary summary = {output.shuffle(), std::reduce(sizes.begin(), sizes.end())};
  const uint64_t twice_the_share = summary.bytes / std::max<size_t>(sizes.size(), 1) * 2;
  for (uint32_t partition = 0; partition < sizes.size(); ++partition) {
    const uint64_t bytes = sizes[partition];
    if (bytes <= twice_the_share) continue;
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
  // With thousands of partitions this loop is most of what a result costs, so it works on locals.
  const absl::Span<const uint64_t> rows = output.rows();
  const absl::Span<const uint64_t> bytes = output.bytes();
  partitions_.resize(rows.size());
  Volume added;
  for (size_t index = 0; index < rows.size(); ++index) {
    const Volume volume = {rows[index], bytes[index]};
    partitions_[index] += volume;
    added += volume;
  }
  total_ += added;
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
