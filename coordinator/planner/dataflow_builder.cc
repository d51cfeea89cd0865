#include "coordinator/planner/dataflow_builder.h"

#include "core/join/sides.h"

namespace tenon {
namespace {

uint32_t AddShuffle(v1::Shuffle::Partitioning partitioning, uint32_t partitions, uint32_t width,
                    v1::Dataflow& dataflow) {
  v1::Shuffle& shuffle = *dataflow.add_shuffles();
  shuffle.set_partitioning(partitioning);
  shuffle.set_partitions(partitions);
  shuffle.set_width(width);
  return dataflow.shuffles_size() - 1;
}

v1::Pipeline& Reroute(v1::Pipeline& from, v1::Shuffle::Partitioning partitioning,
                      v1::ShuffleRead::Mode mode, const std::string& name, v1::Dataflow& dataflow) {
  const uint32_t partitions = partitioning == v1::Shuffle::PARTITIONING_RANGE ? 0 : 1;
  const uint32_t shuffle = AddShuffle(partitioning, partitions, from.slots_size(), dataflow);
  v1::Stage& stage = *dataflow.add_stages();
  stage.set_name(name);
  stage.mutable_read()->set_shuffle(shuffle);
  stage.mutable_read()->set_mode(mode);

  v1::Pipeline& next = *stage.add_pipelines();
  next = from;
  next.clear_steps();
  for (int slot = 0; slot < next.slots_size(); ++slot) next.set_slots(slot, slot);
  from.set_shuffle(shuffle);
  return next;
}

v1::HashJoin::Alone AloneRows(v1::Join::Kind kind, int side) {
  if (kind == v1::Join::KIND_FULL) return v1::HashJoin::ALONE_UNMATCHED;
  if (side == kRight) {
    return kind == v1::Join::KIND_RIGHT ? v1::HashJoin::ALONE_UNMATCHED : v1::HashJoin::ALONE_NONE;
  }
  if (kind == v1::Join::KIND_LEFT || kind == v1::Join::KIND_ANTI)
    return v1::HashJoin::ALONE_UNMATCHED;
  return kind == v1::Join::KIND_SEMI ? v1::HashJoin::ALONE_MATCHED : v1::HashJoin::ALONE_NONE;
}

}  // namespace

uint32_t AddJoin(v1::Join::Kind kind, const std::array<JoinInputShape, 2>& inputs,
                 uint32_t partitions, v1::Dataflow& dataflow) {
  v1::HashJoin& join = *dataflow.add_joins();
  join.set_pairs(kind != v1::Join::KIND_SEMI && kind != v1::Join::KIND_ANTI);
  for (const int index : {kLeft, kRight}) {
    v1::HashJoin::Side& side = *join.add_sides();
    side.set_shuffle(
        AddShuffle(v1::Shuffle::PARTITIONING_HASH, partitions, inputs[index].width, dataflow));
    side.set_alone(AloneRows(kind, index));
    side.set_broadcast(inputs[index].broadcast);
    side.set_table(inputs[index].table);
  }
  join.set_marks(AddShuffle(v1::Shuffle::PARTITIONING_HASH, partitions, 1, dataflow));
  join.set_max_broadcast_bytes(UINT64_MAX);
  return dataflow.joins_size() - 1;
}

void AddJoinStages(uint32_t join, v1::Dataflow& dataflow) {
  v1::Stage& reduce = *dataflow.add_stages();
  reduce.set_name("reduce");
  reduce.set_reduce(join);
  v1::Stage& remainder = *dataflow.add_stages();
  remainder.set_name("remainder");
  remainder.set_remainder(join);
}

v1::Stage& AddScanStage(const std::string& name, const v1::Scan& scan, v1::Dataflow& dataflow) {
  v1::Stage& stage = *dataflow.add_stages();
  stage.set_name(name);
  *stage.mutable_scan() = scan;
  return stage;
}

v1::Pipeline& AddGather(v1::Pipeline& from, v1::Dataflow& dataflow) {
  return Reroute(from, v1::Shuffle::PARTITIONING_HASH, v1::ShuffleRead::MODE_GATHER, "gather",
                 dataflow);
}

v1::Pipeline& AddSort(v1::Pipeline& from, v1::Dataflow& dataflow) {
  v1::Pipeline& spread = Reroute(from, v1::Shuffle::PARTITIONING_SAMPLED,
                                 v1::ShuffleRead::MODE_SPREAD, "cut ranges", dataflow);
  v1::Pipeline& sorted = Reroute(spread, v1::Shuffle::PARTITIONING_RANGE,
                                 v1::ShuffleRead::MODE_SORT, "sort", dataflow);
  sorted.mutable_slots()->erase(sorted.mutable_slots()->begin());
  return sorted;
}

}  // namespace tenon
