#include "client/display/tables.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "client/display/summary.h"
#include "core/base/text.h"

namespace tenon {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string Align(const Rows& rows) {
  std::vector<size_t> widths(rows[0].size());
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column) {
      absl::StrAppendFormat(&text, "%-*s  ", widths[column], Printable(row[column]));
    }
    absl::StrAppend(&text, Printable(row.back()), "\n");
  }
  return text;
}

std::string Percent(double share) { return absl::StrFormat("%d%%", static_cast<int>(share * 100)); }

}  // namespace

std::string StateName(const v1::JobStatus& job) {
  const std::string name(v1::JobStatus::State_Name(job.state()));
  return absl::AsciiStrToLower(absl::StripPrefix(name, "STATE_"));
}

std::string JobText(const v1::JobStatus& job) {
  std::string text = JobsTable({job});
  Rows stages = {{"STAGE", "TASKS", "RUNNING", "DONE"}};
  for (const v1::JobStatus::Stage& stage : job.stages()) {
    stages.push_back({stage.name(), stage.tasks() == 0 ? "-" : FormatCount(stage.tasks()),
                      FormatCount(stage.running()), FormatCount(stage.done())});
  }
  if (stages.size() > 1) absl::StrAppend(&text, "\n", Align(stages));
  if (job.has_report()) absl::StrAppend(&text, "\n", Summary(job.report(), job.seconds()));
  if (!job.error().empty()) absl::StrAppend(&text, "\n", PrintableLines(job.error()), "\n");
  return text;
}

std::string JobsTable(const std::vector<v1::JobStatus>& jobs) {
  Rows rows = {{"ID", "STATE", "DONE", "TIME", "JOB"}};
  for (const v1::JobStatus& job : jobs) {
    rows.push_back({job.id(), StateName(job), Percent(job.progress()), FormatSeconds(job.seconds()),
                    job.title()});
  }
  return Align(rows);
}

std::string WorkersTable(const std::vector<v1::WorkerStatus>& workers) {
  Rows rows = {{"ID", "ADDRESS", "THREADS", "RUNNING", "MEMORY", "STATE"}};
  for (const v1::WorkerStatus& worker : workers) {
    rows.push_back({worker.id(), worker.address(), FormatCount(worker.threads()),
                    FormatCount(worker.running_tasks()), FormatBytes(worker.memory_limit_bytes()),
                    worker.draining() ? "draining" : "ready"});
  }
  return Align(rows);
}

}  // namespace tenon
