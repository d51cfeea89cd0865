#include "worker/sources.h"

#include <memory>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/failpoint.h"
#include "core/base/status.h"
#include "core/format/text_scanner.h"
#include "core/join/partition_joiner.h"
#include "core/sort/partition_sort.h"
#include "core/steps/routing.h"
#include "worker/pipeline.h"

namespace tenon {
namespace {

absl::Status RunScan(Attempt& attempt, const v1::Scan& scan, Operator& next) {
  v1::Counts::Table& counts = (*attempt.counts().mutable_tables())[scan.table()];
  std::optional<TextScanner> scanner;
  std::optional<uint32_t> layout;
  for (const v1::FileRange& range : attempt.task().ranges()) {
    if (std::exchange(layout, range.file().layout()) != range.file().layout()) {
      scanner.emplace(attempt.context, scan, attempt.task().layouts().at(*layout),
                      attempt.dataflow().output());
    }
    const auto on_start = [&](uint64_t offset) {
      attempt.result.set_first_row_offset(offset);
      if (attempt.turn != nullptr && !range.proven()) attempt.turn->set_guessed_start(offset);
      Failpoint("scan", &attempt.context.cancelled);
      Failpoint(absl::StrCat("scan.split", range.split()), &attempt.context.cancelled);
    };
    const auto file = attempt.storage.Open(range.file().path());
    // The planner could open it, so the fault may lie with this worker's mounts or roots.
    if (!file.ok()) return absl::UnavailableError(file.status().message());
    TENON_ASSIGN_OR_RETURN(const TextScanner::End end,
                           scanner->Scan(**file, range, on_start, next, counts));
    attempt.result.set_end_offset(end.offset);
    attempt.result.set_lines(end.lines);
    if (attempt.turn != nullptr) attempt.turn->set_end(end.offset);
  }
  return absl::OkStatus();
}

absl::Status RunRead(Attempt& attempt, const v1::ShuffleRead& read, Operator& next) {
  const v1::ShuffleRange& range = attempt.task().inputs(0);
  const uint32_t width = attempt.dataflow().shuffles(read.shuffle()).width();
  const auto reader = attempt.Read(range);
  for (uint32_t position = 0; position < reader->partitions(); ++position) {
    if (read.mode() == v1::ShuffleRead::MODE_SORT) {
      TENON_ASSIGN_OR_RETURN(const uint64_t runs,
                             SortPartition(attempt.context, attempt.blocks.spill(),
                                           reader->partition(position), width, next));
      attempt.counts().set_sort_runs(attempt.counts().sort_runs() + runs);
    } else {
      TENON_RETURN_IF_ERROR(reader->partition(position).PushTo(width, next));
    }
  }
  if (range.has_writers()) attempt.result.set_sliced_rows(reader->last_read().rows);
  return absl::OkStatus();
}

absl::Status RunReduce(Attempt& attempt, uint32_t join, Operator& next) {
  const v1::Task& task = attempt.task();
  JoinOutput output(JoinRules::Of(attempt.dataflow(), join), next);
  PartitionJoiner joiner(attempt.context, attempt.blocks.spill(), output);
  const std::array readers = {attempt.Read(task.inputs(kLeft)), attempt.Read(task.inputs(kRight))};
  Failpoint("reduce.start", &attempt.context.cancelled);
  Volume read;
  for (uint32_t position = 0; position < readers[kLeft]->partitions(); ++position) {
    const PartitionJoiner::Inputs inputs = {readers[kLeft]->partition(position),
                                            readers[kRight]->partition(position)};
    if (task.has_streamed_side()) {
      TENON_ASSIGN_OR_RETURN(const Marks marks, joiner.JoinSlice(inputs, task.streamed_side()));
      const auto shuffle = attempt.Write(attempt.dataflow().joins(join).marks());
      std::string scratch;
      const absl::string_view encoded = marks.Encode(scratch);
      if (!encoded.empty()) TENON_RETURN_IF_ERROR(shuffle->Add(inputs[0].index, encoded));
      TENON_RETURN_IF_ERROR(shuffle->Finish());
      attempt.result.set_sliced_rows(readers[task.streamed_side()]->last_read().rows);
    } else {
      TENON_RETURN_IF_ERROR(joiner.Join(inputs));
    }
    for (const auto& reader : readers) read += reader->last_read();
    Failpoint("reduce.partition", &attempt.context.cancelled);
  }

  const PartitionJoiner::Stats& stats = joiner.stats();
  for (const int side : {kLeft, kRight}) attempt.AddMatched(join, side, stats.matched_rows[side]);
  attempt.counts().set_reduced_bytes(read.bytes);
  attempt.counts().set_resplits(stats.resplits);
  attempt.counts().set_piecewise_joins(stats.piecewise_joins);
  return absl::OkStatus();
}

absl::Status RunRemainder(Attempt& attempt, uint32_t join, Operator& next) {
  const int side = OtherSide(attempt.task().streamed_side());
  JoinOutput output(JoinRules::Of(attempt.dataflow(), join), next);
  const auto row_reader = attempt.Read(attempt.task().inputs(0));
  const auto mark_reader = attempt.Read(attempt.task().inputs(1));
  for (uint32_t position = 0; position < row_reader->partitions(); ++position) {
    const Partition rows = row_reader->partition(position);
    TENON_ASSIGN_OR_RETURN(Marks marks, Marks::Create(attempt.context.pool, rows.volume.rows));
    TENON_RETURN_IF_ERROR(mark_reader->partition(position).ReadRows(
        1, [&](const Batch& batch) -> absl::StatusOr<bool> {
          for (const Cell& bits : absl::MakeConstSpan(batch.slots[0], batch.rows)) {
            TENON_RETURN_IF_ERROR(marks.Merge(bits.view()));
          }
          return true;
        }));
    attempt.AddMatched(join, side, marks.Count());
    if (output.rules().alone[side] == v1::HashJoin::ALONE_NONE) continue;

    uint64_t row = 0;
    TENON_RETURN_IF_ERROR(
        rows.ReadRows(output.rules().widths[side], [&](const Batch& batch) -> absl::StatusOr<bool> {
          TENON_RETURN_IF_ERROR(output.EmitAlone(side, batch, marks, row));
          row += batch.rows;
          return true;
        }));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Operator>> BuildPipelines(Attempt& attempt, const v1::Stage& stage) {
  if (stage.has_reduce() || stage.has_remainder()) {
    const uint32_t join = stage.has_reduce() ? stage.reduce() : stage.remainder();
    return BuildPipeline(attempt, attempt.dataflow().joins(join).then());
  }
  std::vector<std::unique_ptr<Operator>> branches;
  for (const v1::Pipeline& pipeline : stage.pipelines()) {
    TENON_ASSIGN_OR_RETURN(branches.emplace_back(), BuildPipeline(attempt, pipeline));
  }
  return NewFork(std::move(branches));
}

}  // namespace

absl::Status RunStage(Attempt& attempt) {
  const v1::Stage& stage = attempt.dataflow().stages(attempt.task().stage());
  TENON_ASSIGN_OR_RETURN(const std::unique_ptr<Operator> next, BuildPipelines(attempt, stage));
  if (stage.has_scan()) TENON_RETURN_IF_ERROR(RunScan(attempt, stage.scan(), *next));
  if (stage.has_read()) TENON_RETURN_IF_ERROR(RunRead(attempt, stage.read(), *next));
  if (stage.has_reduce()) TENON_RETURN_IF_ERROR(RunReduce(attempt, stage.reduce(), *next));
  if (stage.has_remainder()) TENON_RETURN_IF_ERROR(RunRemainder(attempt, stage.remainder(), *next));
  return next->Finish();
}

}  // namespace tenon
