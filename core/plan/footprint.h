#ifndef TENON_CORE_PLAN_FOOTPRINT_H_
#define TENON_CORE_PLAN_FOOTPRINT_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "tenon/v1/plan.pb.h"

namespace tenon {

// What the tasks of a stage touch, including the pipelines that a broadcast fuses into them.
struct Footprint {
  // Shuffles, those of broadcasts included.
  std::vector<uint32_t> reads;
  std::vector<uint32_t> writes;
  // The joins whose broadcast tables they probe.
  std::vector<uint32_t> probes;
  bool writes_output = false;
};

Footprint FootprintOf(const v1::Dataflow& dataflow, uint32_t stage);

std::optional<int> BroadcastSide(const v1::HashJoin& join);

// Whether rows that go to `input` probe a broadcast table, rather than enter a shuffle.
bool IsStreamed(const v1::Dataflow& dataflow, const v1::JoinInput& input);

// The key of a join's side in Counts.join_sides.
inline uint32_t CountsKey(uint32_t join, uint32_t side) { return 2 * join + side; }

}  // namespace tenon

#endif  // TENON_CORE_PLAN_FOOTPRINT_H_
