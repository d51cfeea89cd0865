#include "tests/simulation/model_job.h"

#include "absl/strings/str_cat.h"
#include "coordinator/planner/dataflow_builder.h"
#include "coordinator/planner/sizing.h"
#include "core/join/sides.h"
#include "core/plan/footprint.h"

namespace tenon::simulation {
namespace {

void AddTable(const ModelJob& job, uint32_t index, v1::Plan& plan) {
  v1::Table& table = *plan.add_tables();
  table.add_layouts();
  for (const uint32_t rows : job.tables[index]) {
    v1::InputFile& file = *table.add_files();
    file.set_name(FileName(index, table.files_size() - 1));
    file.set_data_offset(kHeaderBytes);
    file.set_lines_before_data(kHeaderLines);
    file.mutable_version()->set_bytes(kHeaderBytes + rows * job.row_bytes);
  }
  // It fails only past millions of splits.
  AddSplits(index, job.split_bytes, plan).IgnoreError();
}

void AddScans(const ModelJob& job, v1::Dataflow& dataflow) {
  const bool is_shared = job.tables.size() == 1 && (job.scans_once || !job.broadcast_side);
  const int first = job.broadcast_side.value_or(kLeft);
  v1::Stage* stage = nullptr;
  for (const int side : {first, OtherSide(first)}) {
    v1::Scan scan;
    scan.set_table(job.TableOf(side));
    scan.set_task_bytes(job.split_bytes);
    if (stage == nullptr || !is_shared) stage = &AddScanStage("scan", scan, dataflow);
    v1::Pipeline& pipeline = *stage->add_pipelines();
    pipeline.mutable_join()->set_side(side);
    if (is_shared && IsStreamed(dataflow, pipeline.join())) AddGather(pipeline, dataflow);
  }
}

}  // namespace

uint64_t Row::Hash() const {
  uint64_t hash = 0;
  for (const uint64_t part : {table, file, number, uint32_t{side}, uint32_t{is_false}}) {
    hash = (hash + part + 1) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 29;
  }
  return hash;
}

std::string FileName(uint32_t table, uint32_t file) {
  return absl::StrCat(table, "/", file, ".csv");
}

std::shared_ptr<const v1::Plan> ModelJob::MakePlan() const {
  auto plan = std::make_shared<v1::Plan>();
  plan->mutable_capacity()->set_slots(planned_slots);
  plan->mutable_capacity()->set_broadcast_bytes(kBroadcastBytes);
  plan->mutable_capacity()->set_task_bytes(kBroadcastBytes);
  plan->mutable_task_sizes()->set_min_bytes(split_bytes);
  plan->mutable_task_sizes()->set_max_bytes(2 * split_bytes);
  for (uint32_t table = 0; table < tables.size(); ++table) AddTable(*this, table, *plan);

  v1::Dataflow& dataflow = *plan->mutable_dataflow();
  std::array<JoinInputShape, 2> inputs;
  for (const int side : {kLeft, kRight}) {
    inputs[side] = {.table = TableOf(side), .broadcast = broadcast_side == side};
  }
  v1::HashJoin& join = *dataflow.mutable_joins(AddJoin(kind, inputs, partitions, dataflow));
  join.set_max_broadcast_bytes(max_broadcast_bytes);
  v1::Pipeline* last = join.mutable_then();
  last->add_slots(0);
  last->mutable_write();
  AddScans(*this, dataflow);
  AddJoinStages(0, dataflow);
  if (sorts) last = &AddSort(*last, dataflow);
  if (gathers) AddGather(*last, dataflow);
  return plan;
}

}  // namespace tenon::simulation
