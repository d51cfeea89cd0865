#include "coordinator/planner/planner.h"

#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "coordinator/planner/dataflow_builder.h"
#include "coordinator/planner/output_format.h"
#include "coordinator/planner/query.h"
#include "coordinator/planner/result_layout.h"
#include "coordinator/planner/sizing.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/expr/syntax.h"
#include "core/format/describe_table.h"
#include "core/join/sides.h"
#include "core/plan/footprint.h"

namespace tenon {
namespace {

constexpr uint64_t kMinTurnBytes = uint64_t{2} << 20;
constexpr uint64_t kMaxTurnBytes = uint64_t{16} << 20;

// By side. A self-join has one table for both.
using Tables = std::array<const v1::Table*, 2>;

bool IsSameData(const v1::Table& a, const v1::Table& b) {
  const auto same = [](const auto& x, const auto& y) {
    return x.SerializeAsString() == y.SerializeAsString();
  };
  return std::ranges::equal(a.columns(), b.columns()) &&
         std::ranges::equal(a.layouts(), b.layouts(), same) &&
         std::ranges::equal(a.files(), b.files(), same);
}

absl::StatusOr<Tables> AddTables(Storage& storage, const v1::JobSpec& spec, const Query& query,
                                 v1::Plan& plan) {
  for (const int side : {kLeft, kRight}) {
    TableRequest request = {.working_directory = spec.working_directory(),
                            .side = std::string(kSideNames[side])};
    for (const v1::Join::Key& key : query.join->keys()) {
      request.keys.push_back(side == kLeft ? key.left() : key.right());
    }
    TENON_ASSIGN_OR_RETURN(*plan.add_tables(), DescribeTable(storage, *query.reads[side], request));
  }
  const v1::Table& left = plan.tables(kLeft);
  if (IsSameData(left, plan.tables(kRight))) {
    plan.mutable_tables()->RemoveLast();
    return Tables{&left, &left};
  }
  if (!BytesOf(left).has_value() && query.reads[kLeft]->path() == query.reads[kRight]->path()) {
    return absl::InvalidArgumentError(
        absl::StrCat(Printable(left.name()), " can be read only once, so both sides must read it ",
                     "the same way\n  Save it to a file first."));
  }
  return Tables{&left, &plan.tables(kRight)};
}

absl::StatusOr<ResultRequest> BindResult(const Scope& scope, const Query& query) {
  ResultRequest request = {.condition = query.condition, .sort = query.join->sort()};
  if (request.condition.has_value()) TENON_RETURN_IF_ERROR(scope.Bind(*request.condition));
  TENON_ASSIGN_OR_RETURN(request.columns, query.select.has_value() ? scope.Select(*query.select)
                                                                   : scope.DefaultColumns());
  return request;
}

std::array<SideSize, 2> SizesOf(const Tables& tables, const Scope& scope, ResultRequest request) {
  std::array<std::set<uint32_t>, 2> used;
  for (const Scope::Key& key : scope.keys()) {
    for (const int side : {kLeft, kRight}) used[side].insert(key[side]);
  }
  for (OutputColumn& output : request.columns) {
    for (const v1::Expr::Column* column : ColumnsOf(output.value)) {
      used[ColumnRef::Of(*column).side].insert(ColumnRef::Of(*column).index);
    }
  }
  std::array<SideSize, 2> sizes;
  for (const int side : {kLeft, kRight}) {
    sizes[side] = {BytesOf(*tables[side]),
                   (used[side].size() + 1.0) / (tables[side]->columns_size() + 1)};
  }
  return sizes;
}

// Adds the stages of the join, and returns the pipeline that its rows go through.
absl::StatusOr<v1::Pipeline*> AddJoinAndScans(const Query& query, const Tables& tables,
                                              const Scope& scope, ResultRequest request,
                                              const JoinShape& shape, v1::Dataflow& dataflow) {
  const bool is_self_join = tables[kLeft] == tables[kRight];
  const std::array<uint32_t, 2> table_of = {0, is_self_join ? 0U : 1U};
  // A broadcast side must be complete before the other starts, so a file is then scanned twice.
  const bool scans_once =
      is_self_join && (!shape.broadcast_side.has_value() || !BytesOf(*tables[kLeft]).has_value());
  std::array<ScanSlots, 2> scans = {ScanSlots(table_of[kLeft]), ScanSlots(table_of[kRight])};
  std::array<SideLayout, 2> sides = {SideLayout(scope, kLeft, scans[kLeft]),
                                     SideLayout(scope, kRight, scans[scans_once ? kLeft : kRight])};
  for (const int side : {kLeft, kRight}) {
    request.is_stored[side] = shape.broadcast_side != OtherSide(side);
  }
  TENON_ASSIGN_OR_RETURN(v1::Pipeline result, LayOutResult(scope, request, sides));

  std::array<JoinInputShape, 2> inputs;
  for (const int side : {kLeft, kRight}) {
    inputs[side] = {table_of[side], sides[side].width(), shape.broadcast_side == side};
  }
  const uint32_t index = AddJoin(query.join->kind(), inputs, shape.partitions, dataflow);
  v1::HashJoin& join = *dataflow.mutable_joins(index);
  join.set_max_broadcast_bytes(shape.max_broadcast_bytes);
  *join.mutable_then() = std::move(result);

  const int first = shape.broadcast_side.value_or(kLeft);
  v1::Stage* stage = nullptr;
  for (const int side : {first, OtherSide(first)}) {
    if (stage == nullptr || !scans_once) {
      stage = &AddScanStage(absl::StrCat("scan ", scans_once ? "both" : kSideNames[side]),
                            scans[scans_once ? kLeft : side].scan(), dataflow);
    }
    v1::JoinInput input;
    input.set_join(index);
    input.set_side(side);
    v1::Pipeline& pipeline = *stage->add_pipelines();
    pipeline =
        sides[side].ToPipeline(input, join.sides(side).alone() != v1::HashJoin::ALONE_UNMATCHED);
    // A stream cannot be scanned twice, so its rows wait in a shuffle for the table.
    if (scans_once && IsStreamed(dataflow, input)) AddGather(pipeline, dataflow);
  }
  AddJoinStages(index, dataflow);
  return join.mutable_then();
}

absl::Status CutSplits(const v1::Tuning& tuning, uint64_t broadcast_bytes, v1::Plan& plan) {
  v1::Dataflow& dataflow = *plan.mutable_dataflow();
  const bool takes_turns = dataflow.output().target() == v1::TextOutput::TARGET_SHARED;
  std::vector<std::optional<uint64_t>> turn_bytes(plan.tables_size());
  for (int stage = 0; stage < dataflow.stages_size(); ++stage) {
    if (takes_turns && dataflow.stages(stage).has_scan() &&
        FootprintOf(dataflow, stage).writes_output) {
      // Each task also has a bit for every broadcast row, so a large table needs larger splits.
      turn_bytes[dataflow.stages(stage).scan().table()] =
          std::clamp(broadcast_bytes / 32, kMinTurnBytes, kMaxTurnBytes);
    }
  }
  for (uint32_t table = 0; table < turn_bytes.size(); ++table) {
    const uint64_t bytes =
        ChooseSplitBytes(plan.tables(table), plan.capacity(), tuning, turn_bytes[table]);
    TENON_RETURN_IF_ERROR(AddSplits(table, bytes, plan));
    for (v1::Stage& stage : *dataflow.mutable_stages()) {
      if (stage.has_scan() && stage.scan().table() == table)
        stage.mutable_scan()->set_task_bytes(bytes);
    }
  }
  *plan.mutable_task_sizes() = ChooseTaskSizes(tuning, takes_turns);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<PlannedJob> PlanJob(Storage& storage, const v1::JobSpec& spec,
                                   const v1::Capacity& capacity, Placement placement) {
  TENON_ASSIGN_OR_RETURN(const Query query, ParseQuery(spec.query()));
  if (placement == Placement::kCluster && spec.output().path().empty()) {
    return absl::InvalidArgumentError(
        "a job on a cluster needs an output\n  Give -o a file or a folder that the workers can "
        "write.");
  }
  PlannedJob job;
  v1::Plan& plan = job.plan;
  *plan.mutable_capacity() = capacity;
  TENON_ASSIGN_OR_RETURN(job.target,
                         ResolveOutput(storage, spec.working_directory(), spec.output().path()));
  TENON_ASSIGN_OR_RETURN(const Tables tables, AddTables(storage, spec, query, plan));
  TENON_ASSIGN_OR_RETURN(const Scope scope, Scope::Of(*query.join, tables));
  TENON_ASSIGN_OR_RETURN(const ResultRequest request, BindResult(scope, query));

  v1::Dataflow& dataflow = *plan.mutable_dataflow();
  TENON_ASSIGN_OR_RETURN(*dataflow.mutable_output(),
                         ChooseOutputFormat(spec.output(), job.target, tables, request.columns));
  const std::array<SideSize, 2> sizes = SizesOf(tables, scope, request);
  const JoinShape shape = ChooseShape(*query.join, sizes, capacity, spec.tuning());
  TENON_ASSIGN_OR_RETURN(v1::Pipeline * last,
                         AddJoinAndScans(query, tables, scope, request, shape, dataflow));
  if (request.sort) last = &AddSort(*last, dataflow);
  if (job.target.kind != OutputTarget::Kind::kFolder) {
    if (placement == Placement::kEmbedded) {
      dataflow.mutable_output()->set_target(v1::TextOutput::TARGET_SHARED);
    } else {
      AddGather(*last, dataflow);
    }
  }
  TENON_RETURN_IF_ERROR(CutSplits(
      spec.tuning(), sizes[shape.broadcast_side.value_or(kRight)].bytes.value_or(0), plan));
  return job;
}

}  // namespace tenon
