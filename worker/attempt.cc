#include "worker/attempt.h"

#include "core/plan/footprint.h"

namespace tenon {

v1::Counts::JoinSide& Attempt::CountsOf(uint32_t join, uint32_t side) {
  return side_counts[CountsKey(join, side)];
}

void Attempt::AddMatched(uint32_t join, uint32_t side, uint64_t rows) {
  v1::Counts::JoinSide& counts = CountsOf(join, side);
  counts.set_matched(counts.matched() + rows);
}

std::unique_ptr<ShuffleReader> Attempt::Read(const TaskContext& reading,
                                             const v1::ShuffleRange& range) const {
  const auto manifest = assignment.manifests.find(range.shuffle());
  return std::make_unique<ShuffleReader>(
      reading, places, range,
      manifest == assignment.manifests.end() ? nullptr : manifest->second.get());
}

std::unique_ptr<ShuffleOutput> Attempt::Write(uint32_t shuffle) const {
  return std::make_unique<ShuffleOutput>(context, task(), shuffle, blocks, result);
}

}  // namespace tenon
