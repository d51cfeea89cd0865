#include "client/display/json.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "client/display/tables.h"
#include "core/base/text.h"

namespace tenon {
namespace {

using Members = std::vector<std::pair<absl::string_view, std::string>>;

std::string Text(absl::string_view text) {
  return absl::StrCat(
      "\"",
      absl::StrReplaceAll(PrintableLines(text), {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}),
      "\"");
}

std::string Count(uint64_t count) { return absl::StrCat(count); }
std::string Real(double value) { return absl::StrFormat("%.3f", value); }
std::string Truth(bool value) { return value ? "true" : "false"; }

std::string Object(const Members& members, absl::string_view separator = ", ") {
  const auto write = [](std::string* out, const auto& member) {
    absl::StrAppend(out, "\"", member.first, "\": ", member.second);
  };
  return absl::StrCat("{", absl::StrJoin(members, separator, write), "}");
}

template <typename Items, typename ToJson>
std::string Array(const Items& items, ToJson to_json, absl::string_view separator = ", ") {
  const auto write = [&](std::string* out, const auto& item) { *out += to_json(item); };
  return absl::StrCat("[", absl::StrJoin(items, separator, write), "]");
}

std::string SideJson(const v1::Report::Side& side) {
  const auto key_json = [](const v1::Report::FrequentKey& key) {
    return Object({{"key", Text(key.key())}, {"rows", Count(key.rows())}});
  };
  return Object({{"rows", Count(side.rows())},
                 {"matched", Count(side.matched())},
                 {"unmatched", Count(side.unmatched())},
                 {"null_keys", Count(side.null_keys())},
                 {"filtered", Count(side.filtered())},
                 {"bad_rows", Count(side.bad_rows())},
                 {"blank_rows", Count(side.blank_rows())},
                 {"hot_keys", Array(side.hot_keys(), key_json)},
                 {"notes", Array(side.notes(), Text)}});
}

}  // namespace

std::string ReportJson(const v1::Report& report, double seconds) {
  const auto worker_json = [](const v1::Report::Worker& worker) {
    return Object({{"address", Text(worker.address())},
                   {"tasks", Count(worker.tasks())},
                   {"reduced_bytes", Count(worker.reduced_bytes())}});
  };
  return Object({{"strategy", Text(report.strategy())},
                 {"left", SideJson(report.left())},
                 {"right", SideJson(report.right())},
                 {"output", Object({{"rows", Count(report.output_rows())},
                                    {"bytes", Count(report.output_bytes())}})},
                 {"shuffle_bytes", Count(report.shuffle_bytes())},
                 {"broadcast_bytes", Count(report.broadcast_bytes())},
                 {"spill_bytes", Count(report.spill_bytes())},
                 {"tasks", Count(report.tasks())},
                 {"task_retries", Count(report.task_retries())},
                 {"backup_attempts", Count(report.backup_attempts())},
                 {"split_reruns", Count(report.split_reruns())},
                 {"broadcast_abandoned", Truth(report.broadcast_abandoned())},
                 {"sliced_partitions", Count(report.sliced_partitions())},
                 {"resplits", Count(report.resplits())},
                 {"piecewise_joins", Count(report.piecewise_joins())},
                 {"sort_runs", Count(report.sort_runs())},
                 {"workers", Array(report.workers(), worker_json)},
                 {"seconds", Real(seconds)}},
                ",\n ");
}

std::string JobJson(const v1::JobStatus& job) {
  const auto stage_json = [](const v1::JobStatus::Stage& stage) {
    return Object({{"name", Text(stage.name())},
                   {"tasks", Count(stage.tasks())},
                   {"running", Count(stage.running())},
                   {"done", Count(stage.done())}});
  };
  const absl::Time submitted = absl::FromUnixMillis(job.submitted_unix_ms());
  Members members = {{"id", Text(job.id())},
                     {"state", Text(StateName(job))},
                     {"title", Text(job.title())},
                     {"submitted", Text(absl::FormatTime(submitted, absl::UTCTimeZone()))},
                     {"seconds", Real(job.seconds())},
                     {"progress", Real(job.progress())},
                     {"stages", Array(job.stages(), stage_json)}};
  if (!job.error().empty()) members.emplace_back("error", Text(job.error()));
  if (job.has_report()) members.emplace_back("report", ReportJson(job.report(), job.seconds()));
  return Object(members);
}

std::string JobsJson(const std::vector<v1::JobStatus>& jobs) {
  return Array(jobs, JobJson, ",\n ");
}

std::string WorkersJson(const std::vector<v1::WorkerStatus>& workers) {
  const auto worker_json = [](const v1::WorkerStatus& worker) {
    return Object({{"id", Text(worker.id())},
                   {"address", Text(worker.address())},
                   {"threads", Count(worker.threads())},
                   {"running_tasks", Count(worker.running_tasks())},
                   {"memory_limit_bytes", Count(worker.memory_limit_bytes())},
                   {"draining", Truth(worker.draining())}});
  };
  return Array(workers, worker_json, ",\n ");
}

}  // namespace tenon
