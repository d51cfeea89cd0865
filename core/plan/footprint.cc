#include "core/plan/footprint.h"

namespace tenon {
namespace {

void AddPipeline(const v1::Dataflow& dataflow, const v1::Pipeline& pipeline, Footprint& footprint) {
  if (pipeline.has_write()) footprint.writes_output = true;
  if (pipeline.has_shuffle()) footprint.writes.push_back(pipeline.shuffle());
  if (!pipeline.has_join()) return;

  const v1::JoinInput& input = pipeline.join();
  const v1::HashJoin& join = dataflow.joins(input.join());
  if (!IsStreamed(dataflow, input)) {
    footprint.writes.push_back(join.sides(input.side()).shuffle());
    return;
  }
  footprint.probes.push_back(input.join());
  footprint.reads.push_back(join.sides(1 - input.side()).shuffle());
  footprint.writes.push_back(join.marks());
  AddPipeline(dataflow, join.then(), footprint);
}

}  // namespace

Footprint FootprintOf(const v1::Dataflow& dataflow, uint32_t stage) {
  const v1::Stage& plan = dataflow.stages(stage);
  Footprint footprint;
  if (plan.has_read()) footprint.reads.push_back(plan.read().shuffle());
  for (const v1::Pipeline& pipeline : plan.pipelines()) AddPipeline(dataflow, pipeline, footprint);
  if (!plan.has_reduce() && !plan.has_remainder()) return footprint;

  const v1::HashJoin& join = dataflow.joins(plan.has_reduce() ? plan.reduce() : plan.remainder());
  (plan.has_reduce() ? footprint.writes : footprint.reads).push_back(join.marks());
  for (const v1::HashJoin::Side& side : join.sides()) {
    // A remainder counts matches from the marks alone.
    if (plan.has_reduce() || side.alone() != v1::HashJoin::ALONE_NONE) {
      footprint.reads.push_back(side.shuffle());
    }
  }
  AddPipeline(dataflow, join.then(), footprint);
  return footprint;
}

std::optional<int> BroadcastSide(const v1::HashJoin& join) {
  for (int side = 0; side < join.sides_size(); ++side) {
    if (join.sides(side).broadcast()) return side;
  }
  return std::nullopt;
}

bool IsStreamed(const v1::Dataflow& dataflow, const v1::JoinInput& input) {
  return dataflow.joins(input.join()).sides(1 - input.side()).broadcast();
}

}  // namespace tenon
