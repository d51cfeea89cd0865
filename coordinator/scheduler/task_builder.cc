#include "coordinator/scheduler/task_builder.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/join/sides.h"

namespace tenon {

Assignment TaskBuilder::Build(TaskId id, uint64_t attempt) {
  const v1::Dataflow& dataflow = run_.graph().dataflow();
  const Footprint& footprint = run_.graph().footprint(id.stage);
  const JobRun::Stage& stage = run_.stages()[id.stage];
  Assignment assignment;
  v1::Task& task = assignment.task;
  task.set_job_id(job_id_);
  task.set_attempt(attempt);
  *task.mutable_dataflow() = dataflow;
  task.set_stage(id.stage);
  if (dataflow.stages(id.stage).has_scan()) {
    AddFileRanges(run_.task(id), task);
  } else {
    AddInputs(dataflow.stages(id.stage), run_.task(id).cut, task);
  }
  for (const uint32_t index : footprint.probes) {
    const v1::HashJoin& join = dataflow.joins(index);
    const uint32_t shuffle = join.sides(*BroadcastSide(join)).shuffle();
    (*task.mutable_broadcasts())[index] =
        RangeOf(shuffle, {.count = dataflow.shuffles(shuffle).partitions()}, /*is_sliced=*/false);
  }
  for (const std::string& splitter : stage.splitters) task.add_splitters(splitter);
  if (footprint.writes_output) {
    task.set_part_path(PartPath(attempt));
    task.set_turn(stage.first_turn + id.index);
  }
  for (const uint32_t shuffle : footprint.reads)
    assignment.manifests[shuffle] = ManifestOf(shuffle);
  return assignment;
}

std::vector<StagedPart> TaskBuilder::Parts() const {
  const uint64_t header_bytes = run_.plan().dataflow().output().header().size();
  std::vector<StagedPart> parts;
  for (const JobRun::Stage& stage : run_.stages()) {
    for (const JobRun::Task& task : stage.tasks) {
      if (task.output.rows == 0) continue;
      parts.push_back({PartPath(task.attempt), task.output.rows, header_bytes + task.output.bytes});
    }
  }
  return parts;
}

std::string TaskBuilder::Describe(TaskId id) const {
  const v1::Stage& stage = run_.plan().dataflow().stages(id.stage);
  const TaskCut& cut = run_.task(id).cut;
  if (!stage.has_scan())
    return absl::StrCat("task ", id.index + 1, " of stage ", Quoted(stage.name()));
  const v1::Split& split = run_.plan().splits(cut.first);
  const std::string name = Printable(run_.plan().tables(split.table()).files(split.file()).name());
  if (cut.count > 1) return absl::StrCat("the split of ", cut.count, " files from ", name, " on");
  return absl::StrCat("the split of ", name, " from byte ", FormatCount(split.begin()), " to ",
                      FormatCount(split.end()));
}

std::string TaskBuilder::PartPath(uint64_t attempt) const {
  return absl::StrCat(staging_folder_, "/attempt-", attempt);
}

void TaskBuilder::AddFileRanges(const JobRun::Task& state, v1::Task& task) const {
  for (uint32_t index = state.cut.first; index < state.cut.first + state.cut.count; ++index) {
    const v1::Split& split = run_.plan().splits(index);
    const v1::Table& table = run_.plan().tables(split.table());
    const v1::InputFile& file = table.files(split.file());
    v1::FileRange& range = *task.add_ranges();
    range.set_split(index);
    *range.mutable_file() = file;
    range.set_begin(state.start_offset.value_or(split.begin()));
    range.set_end(split.end());
    range.set_proven(state.start_offset.has_value() || split.begin() == file.data_offset());
    if (!task.layouts().contains(file.layout())) {
      (*task.mutable_layouts())[file.layout()] = table.layouts(file.layout());
    }
  }
}

void TaskBuilder::AddInputs(const v1::Stage& stage, const TaskCut& cut, v1::Task& task) const {
  if (cut.streamed_side.has_value()) task.set_streamed_side(*cut.streamed_side);
  if (stage.has_read()) {
    *task.add_inputs() = RangeOf(stage.read().shuffle(), cut, cut.writers != 0);
  } else if (stage.has_reduce()) {
    const v1::HashJoin& join = task.dataflow().joins(stage.reduce());
    for (const int side : {kLeft, kRight}) {
      *task.add_inputs() = RangeOf(join.sides(side).shuffle(), cut, cut.streamed_side == side);
    }
  } else {
    const v1::HashJoin& join = task.dataflow().joins(stage.remainder());
    for (const uint32_t shuffle :
         {join.sides(OtherSide(*cut.streamed_side)).shuffle(), join.marks()}) {
      *task.add_inputs() = RangeOf(shuffle, cut, /*is_sliced=*/false);
    }
  }
}

v1::ShuffleRange TaskBuilder::RangeOf(uint32_t shuffle, const TaskCut& cut, bool is_sliced) const {
  v1::ShuffleRange range;
  range.set_shuffle(shuffle);
  range.set_first_partition(cut.first);
  for (uint32_t partition = cut.first; partition < cut.first + cut.count; ++partition) {
    const Volume volume = run_.ledger(shuffle).partition(partition);
    v1::Size& size = *range.add_sizes();
    size.set_rows(volume.rows);
    size.set_bytes(volume.bytes);
  }
  if (is_sliced) {
    range.mutable_writers()->set_first(cut.first_writer);
    range.mutable_writers()->set_count(cut.writers);
  }
  return range;
}

std::shared_ptr<const v1::Manifest> TaskBuilder::ManifestOf(uint32_t shuffle) {
  CachedManifest& cached = manifests_[shuffle];
  if (cached.manifest != nullptr && cached.version == run_.manifest_version(shuffle)) {
    return cached.manifest;
  }
  auto manifest = std::make_shared<v1::Manifest>();
  manifest->set_job_id(job_id_);
  manifest->set_shuffle(shuffle);
  absl::flat_hash_map<std::string, uint32_t> holders;
  for (const uint32_t writer : run_.graph().writers_of(shuffle)) {
    for (const JobRun::Task& task : run_.stages()[writer].tasks) {
      const auto [holder, is_new] = holders.try_emplace(task.worker->worker_id(), holders.size());
      if (is_new) *manifest->add_holders() = *task.worker;
      const bool has_rows =
          std::ranges::count(task.shuffles, shuffle, &WriterSummary::shuffle) != 0;
      manifest->add_attempts(has_rows ? task.attempt : 0);
      manifest->add_attempt_holders(holder->second);
    }
  }
  cached = {run_.manifest_version(shuffle), std::move(manifest)};
  return cached.manifest;
}

}  // namespace tenon
