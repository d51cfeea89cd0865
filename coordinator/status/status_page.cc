#include "coordinator/status/status_page.h"

#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "rpc/metrics.h"
#include "status_page_files.h"

namespace tenon {
namespace {

HttpServer::Route File(const char* text, const char* type) {
  return {[=](const std::string&) {
    return HttpResponse{text, absl::StrCat(type, "; charset=utf-8")};
  }};
}

HttpResponse Json(const google::protobuf::Message& message) {
  HttpResponse response = {.content_type = "application/json"};
  if (!google::protobuf::util::MessageToJsonString(message, &response.body).ok())
    response.status = 500;
  return response;
}

HttpResponse OverviewOf(JobManager& jobs) {
  v1::Overview overview;
  for (v1::JobStatus& job : jobs.List()) *overview.add_jobs() = std::move(job);
  for (v1::Overview::Worker& worker : jobs.dispatcher().Workers())
    *overview.add_workers() = std::move(worker);
  return Json(overview);
}

HttpResponse DetailOf(JobManager& jobs, const std::string& job_id) {
  absl::StatusOr<v1::JobStatus> status = jobs.Get(job_id, absl::ZeroDuration());
  if (!status.ok()) return {.body = "no such job\n", .status = 404};
  v1::JobDetail detail = jobs.dispatcher().DetailOf(job_id);
  *detail.mutable_status() = *std::move(status);
  return Json(detail);
}

// state="failed", from STATE_FAILED.
std::string LabelOf(absl::string_view enumerator) {
  const size_t underscore = enumerator.find('_');
  return absl::AsciiStrToLower(absl::StrCat(enumerator.substr(0, underscore), "=\"",
                                            enumerator.substr(underscore + 1), "\""));
}

HttpResponse MetricsOf(JobManager& jobs) {
  MetricsPage page;
  const std::vector<v1::JobStatus> statuses = jobs.List();
  page.Start("jobs", "The jobs that the coordinator remembers.");
  for (int number = 0; number < v1::JobStatus::State_ARRAYSIZE; ++number) {
    const auto state = static_cast<v1::JobStatus::State>(number);
    page.AddValue(LabelOf(v1::JobStatus::State_Name(state)),
                  std::ranges::count(statuses, state, &v1::JobStatus::state));
  }

  const std::vector<v1::Overview::Worker> workers = jobs.dispatcher().Workers();
  uint64_t slots = 0;
  uint64_t busy = 0;
  for (const v1::Overview::Worker& worker : workers) {
    slots += worker.status().threads();
    busy += worker.status().running_tasks();
  }
  page.Add("workers", "Workers that are attached.", workers.size());
  page.Add("slots", "Tasks that they can run at once.", slots);
  page.Add("running_tasks", "Tasks that they are running.", busy);

  using Attempt = v1::JobDetail::Attempt;
  const Activity::Totals totals = jobs.dispatcher().totals();
  page.Start("attempts_total", "Attempts that have ended.");
  for (int number = Attempt::OUTCOME_DONE; number < Attempt::Outcome_ARRAYSIZE; ++number) {
    page.AddValue(LabelOf(Attempt::Outcome_Name(static_cast<Attempt::Outcome>(number))),
                  totals.attempts[number]);
  }
  page.Add("output_rows_total", "Rows that accepted attempts wrote.", totals.output_rows);
  page.Add("shuffle_bytes_total", "Records partitioned or broadcast for joins.",
           totals.shuffle_bytes);
  page.Add("spill_bytes_total", "Bytes written to scratch disks.", totals.spill_bytes);
  return page.Finish();
}

}  // namespace

HttpServer::Routes StatusRoutes(JobManager& jobs) {
  return {{"/", File(kPageHtml, "text/html")},
          {"/page.css", File(kPageCss, "text/css")},
          {"/page.js", File(kPageJs, "text/javascript")},
          {"/api/overview", {[&jobs](const std::string&) { return OverviewOf(jobs); }}},
          {"/api/job", {[&jobs](const std::string& id) { return DetailOf(jobs, id); }}},
          {"/metrics", {[&jobs](const std::string&) { return MetricsOf(jobs); }}}};
}

}  // namespace tenon
