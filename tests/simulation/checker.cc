#include "tests/simulation/checker.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/join/sides.h"

namespace tenon::simulation {

void Checker::Submitted(const JobRequest& request) {
  jobs_[request.id] = {};
  for (const Completion& completion : request.completions) {
    attempts_.at(completion.result.attempt()).is_accepted = true;
  }
}

void Checker::Reported(const v1::TaskResult& result) {
  const Attempt& attempt = attempts_.at(result.attempt());
  const bool is_disk_fault = result.failure().message() == "scratch disk failed";
  if (running_[attempt.worker_id].erase(result.attempt()) == 0 || !is_disk_fault) return;

  // While there is a sound worker, a bad disk may cost a task one attempt in three leases.
  Job& job = jobs_[attempt.job_id];
  const auto [last, is_first] = job.last_disk_strikes.try_emplace(attempt.worker_id);
  if (is_first || !attempt.had_choice || world_.now() - last->second >= 3 * options_.lease) {
    last->second = world_.now();
    ++job.strikes;
  }
}

void Checker::Lost(const std::string& worker_id) {
  std::set<std::string> struck;
  for (const uint64_t id : std::exchange(running_[worker_id], {})) {
    struck.insert(attempts_.at(id).job_id);
  }
  for (const std::string& job_id : struck) ++jobs_[job_id].strikes;
  ++losses_[worker_id];
  for (auto& [id, job] : jobs_) job.sound_manifests.clear();
}

void Checker::Ticked(const WorkerRoster& workers) {
  if (workers.active() != 0) last_had_workers_ = world_.now();
}

void Checker::Restarted() {
  running_.clear();
  losses_.clear();
  for (auto& [id, attempt] : attempts_) attempt = {attempt.job_id, attempt.worker_id};
}

void Checker::BlocksHarmed() {
  for (auto& [id, job] : jobs_) ++job.harms;
}

void Checker::Started(const StartAttempt& start, const WorkerRoster& workers) {
  const v1::Task& task = start.assignment.task;
  Job& job = jobs_[task.job_id()];
  const bool has_choice = std::ranges::any_of(workers.all(), [&](const auto& entry) {
    const WorkerRoster::Worker& worker = entry.second;
    return worker.takes_tasks() && worker.info.broadcast_bytes != 0 &&
           !job.last_disk_strikes.contains(entry.first);
  });
  const Attempt attempt = {task.job_id(), start.worker_id, losses_[start.worker_id], has_choice};
  world_.Require(attempts_.emplace(task.attempt(), attempt).second, "an attempt id was reused");
  running_[start.worker_id].insert(task.attempt());
  const WorkerRoster::Worker* worker = workers.Find(start.worker_id);
  world_.Require(worker != nullptr && !worker->is_draining, "a draining worker was given a task");
  world_.Require(!job.has_ended, "a task started after its job ended");
  for (const auto& [shuffle, manifest] : start.assignment.manifests) {
    if (std::exchange(job.sound_manifests[shuffle], manifest) != manifest) CheckManifest(*manifest);
  }
}

void Checker::CheckManifest(const v1::Manifest& manifest) {
  for (const uint64_t id : manifest.attempts()) {
    if (id == 0) continue;
    const Attempt& attempt = attempts_.at(id);
    world_.Require(attempt.is_accepted, "a task was given blocks that were never accepted");
    world_.Require(attempt.losses == losses_[attempt.worker_id],
                   "a task was given blocks that were lost with ", attempt.worker_id);
  }
}

void Checker::Accepted(const RecordCompletion& record) {
  Attempt& attempt = attempts_.at(record.completion.result.attempt());
  world_.Require(!std::exchange(attempt.is_accepted, true), "an attempt was accepted twice");
  world_.Require(!record.completion.result.has_failure(), "a failed attempt was accepted");
}

void Checker::Ended(const EndJob& end, const JobData& data) {
  Job& job = jobs_[end.job_id];
  world_.Require(!std::exchange(job.has_ended, true), "a job ended twice");
  end.status.ok() ? CheckSuccess(end, data) : CheckFailure(end.status, job, data.job);
}

void Checker::CheckFailure(const absl::Status& status, const Job& job, const ModelJob& model) {
  const absl::string_view message = status.message();
  const auto excuse = [&](absl::string_view ending, bool is_allowed) {
    world_.Note(ending);
    world_.Require(is_allowed, "a job failed without cause: ", message);
  };
  if (absl::IsCancelled(status)) {
    excuse("ended: cancelled", job.is_cancelled);
  } else if (absl::StrContains(message, " attempts at ")) {
    excuse("ended: too many attempts", job.strikes >= options_.max_attempts);
  } else if (absl::StrContains(message, " failed fetches")) {
    excuse("ended: too many fetches", job.has_met_cut || job.harms >= options_.max_attempts);
  } else if (absl::StrContains(message, "no worker")) {
    excuse("ended: no worker", world_.now() - last_had_workers_ >= options_.worker_wait);
  } else {
    excuse("ended: bad row", model.bad_row.has_value());
    const Row row = model.bad_row.value_or(Row());
    const std::string truth = absl::StrCat(FileName(row.table, row.file), ":",
                                           kHeaderLines + LinesBefore(row.number) + 1, ": bad row");
    world_.Require(message == truth, "the error is ", message, " and not ", truth);
  }
}

void Checker::CheckSuccess(const EndJob& end, const JobData& data) {
  const ModelJob& model = data.job;
  const v1::Report& report = end.last_seen.report();
  world_.Require(!model.bad_row.has_value(), "a job succeeded despite a bad row");

  std::vector<Row> output;
  for (const StagedPart& part : end.parts) {
    const auto found = data.parts.find(part.path);
    if (!world_.Require(found != data.parts.end(), "a part was never written")) return;
    const auto& [attempt, rows] = found->second;
    world_.Require(attempts_.at(attempt).is_accepted, "a part is not from an accepted attempt");
    world_.Require(part.rows == rows.size(), "a part has the wrong count");
    output.insert(output.end(), rows.begin(), rows.end());
  }
  world_.Require(std::ranges::none_of(output, &Row::is_false), "the output has a false row");
  world_.Require(!model.sorts || std::ranges::is_sorted(output, {}, SortKey), "it is not sorted");
  world_.Require(!model.gathers || end.parts.size() == 1, "a gather left several parts");

  std::vector<Row> expected;
  for (const uint8_t side : {kLeft, kRight}) {
    const uint32_t table = model.TableOf(side);
    std::vector<Row> rows;
    for (uint32_t file = 0; file < model.tables[table].size(); ++file) {
      for (uint32_t number = 0; number < model.tables[table][file]; ++number) {
        rows.push_back({table, file, number, side});
      }
    }
    const v1::Report::Side& counts = side == kLeft ? report.left() : report.right();
    world_.Require(
        counts.rows() == rows.size() &&
            std::cmp_equal(counts.matched(), std::ranges::count_if(rows, &Row::has_match)),
        "the report miscounts a side");
    if (model.kind != (side == kLeft ? v1::Join::KIND_RIGHT : v1::Join::KIND_LEFT)) {
      expected.insert(expected.end(), rows.begin(), rows.end());
    }
  }
  std::ranges::sort(output);
  std::ranges::sort(expected);
  world_.Require(output == expected, "the output does not have each row exactly once");
  world_.Require(report.output_rows() == expected.size(), "the report miscounts the output");

  world_.Note("ended: exact");
  world_.Note("broadcast", report.strategy() == "broadcast");
  world_.Note("broadcast abandoned", report.broadcast_abandoned());
  world_.Note("partition sliced", report.sliced_partitions() != 0);
  world_.Note("self-join", model.tables.size() == 1);
  world_.Note("gather", model.gathers);
  world_.Note("task retried", report.task_retries() != 0);
  world_.Note("split rerun", report.split_reruns() != 0);
  world_.Note("backup started", report.backup_attempts() != 0);
}

}  // namespace tenon::simulation
