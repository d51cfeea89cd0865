#ifndef TENON_COORDINATOR_PLANNER_SIZING_H_
#define TENON_COORDINATOR_PLANNER_SIZING_H_

#include <array>
#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// The planner's choices that rest on sizes. None changes the rows, and the scheduler corrects a bad
// one from what it measures.

struct SideSize {
  // Of its files. Empty for a stream.
  std::optional<uint64_t> bytes;
  // The part of its columns that the job uses.
  double used_share = 1;
};

struct JoinShape {
  // Empty for a shuffle.
  std::optional<int> broadcast_side;
  uint64_t max_broadcast_bytes = 0;
  uint32_t partitions = 1;
};

std::optional<uint64_t> BytesOf(const v1::Table& table);

JoinShape ChooseShape(const v1::Join& join, const std::array<SideSize, 2>& sides,
                      const v1::Capacity& capacity, const v1::Tuning& tuning);

// `turn_bytes` is set for a scan whose tasks take turns at the output: about what one should read.
uint64_t ChooseSplitBytes(const v1::Table& table, const v1::Capacity& capacity,
                          const v1::Tuning& tuning, std::optional<uint64_t> turn_bytes);

// Appends the splits of a table of `plan`.
absl::Status AddSplits(uint32_t table, uint64_t split_bytes, v1::Plan& plan);

v1::TaskSizes ChooseTaskSizes(const v1::Tuning& tuning, bool take_turns);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_SIZING_H_
