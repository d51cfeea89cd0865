#include "coordinator/scheduler/stage_graph.h"

#include <algorithm>

#include "coordinator/scheduler/task_cutter.h"
#include "core/join/hash_table.h"

namespace tenon {

StageGraph::StageGraph(const v1::Plan& plan)
    : plan_(plan), dataflow_(plan.dataflow()), table_bytes_(dataflow_.joins_size()) {
  Trace();
}

bool StageGraph::AllFeeders(uint32_t stage, absl::FunctionRef<bool(uint32_t)> test) const {
  return std::ranges::all_of(footprints_[stage].reads, [&](uint32_t shuffle) {
    return std::ranges::all_of(writers_[shuffle], test);
  });
}

void StageGraph::DecideBroadcasts(absl::Span<const ShuffleLedger> ledgers,
                                  absl::FunctionRef<bool(uint32_t)> is_measured) {
  for (uint32_t index = 0; index < table_bytes_.size(); ++index) {
    v1::HashJoin& join = *dataflow_.mutable_joins(index);
    const std::optional<int> side = BroadcastSide(join);
    if (!side.has_value() || table_bytes_[index].has_value()) continue;
    const uint32_t shuffle = join.sides(*side).shuffle();
    if (!std::ranges::all_of(writers_[shuffle], is_measured)) continue;

    const Volume volume = ledgers[shuffle].total();
    if (ShouldBroadcast(plan_, join, volume, BytesHeldBeside(index))) {
      table_bytes_[index] = HashTable::BytesFor(volume);
    } else {
      join.mutable_sides(*side)->set_broadcast(false);
      Trace();
    }
  }
}

void StageGraph::Trace() {
  footprints_.clear();
  writers_.assign(dataflow_.shuffles_size(), {});
  for (int stage = 0; stage < dataflow_.stages_size(); ++stage) {
    footprints_.push_back(FootprintOf(dataflow_, stage));
    for (const uint32_t shuffle : footprints_.back().writes) writers_[shuffle].push_back(stage);
  }
}

uint64_t StageGraph::BytesHeldBy(uint32_t stage) const {
  uint64_t bytes = 0;
  for (const uint32_t join : footprints_[stage].probes) bytes += table_bytes_[join].value_or(0);
  return bytes;
}

uint64_t StageGraph::BytesHeldBeside(uint32_t join) const {
  uint64_t most = 0;
  for (uint32_t stage = 0; stage < stages(); ++stage) {
    if (std::ranges::count(footprints_[stage].probes, join) != 0) {
      most = std::max(most, BytesHeldBy(stage));
    }
  }
  return most;
}

}  // namespace tenon
