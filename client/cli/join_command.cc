#include <unistd.h>

#include <cstdio>

#include "absl/time/clock.h"
#include "client/cli/commands.h"
#include "client/cli/job_spec.h"
#include "client/cli/outcome.h"
#include "client/cli/settings.h"
#include "client/cli/signals.h"
#include "client/display/progress_bar.h"
#include "client/embedded.h"
#include "coordinator/planner/explain.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/format/input_files.h"
#include "core/storage/local_storage.h"

namespace tenon {
namespace {

// All that --report must not replace.
std::vector<std::string> FilesOfJob(const Arguments& arguments, const v1::JobSpec& spec) {
  std::vector<std::string> paths;
  if (!arguments.report.has_value()) return paths;
  if (!spec.output().path().empty()) paths.push_back(spec.output().path());
  // Only a file that exists can be an input.
  if (access(arguments.report->c_str(), F_OK) != 0) return paths;
  const auto storage = NewLocalStorage();
  for (const std::string& input : arguments.join.inputs) {
    auto files = ListInputFiles(*storage, spec.working_directory(), input);
    if (!files.ok()) continue;
    for (ListedFile& file : *files) paths.push_back(std::move(file.info.path));
  }
  return paths;
}

absl::Status JoinHere(const Arguments& arguments, const v1::JobSpec& spec) {
  const absl::Time start = absl::Now();
  if (arguments.join.detach) return absl::InvalidArgumentError("--detach needs --cluster");
  TENON_ASSIGN_OR_RETURN(const Resources resources, ResourcesOf(arguments.resources));
  const auto storage = NewLocalStorage();
  TENON_ASSIGN_OR_RETURN(EmbeddedJob job,
                         PlanEmbedded(*storage, spec, resources.memory_bytes, resources.threads));
  if (arguments.join.explain) return Print(Explain(job.planned.plan));

  // A job that writes a stream has nothing to clean up, so a signal may simply kill it.
  const bool is_streaming = job.planned.target.kind == OutputTarget::Kind::kStream;
  const std::atomic<int>& stop_requests = CatchStopSignals(is_streaming ? 0 : 1);
  absl::StatusOr<v1::Report> report;
  {
    ProgressBar bar(!arguments.quiet && !(is_streaming && isatty(STDOUT_FILENO) != 0));
    report = RunEmbedded(*storage, std::move(job), resources.scratch_folder,
                         [&](const v1::JobStatus& status) {
                           bar.Show(status);
                           return stop_requests == 0;
                         });
  }
  if (absl::IsCancelled(report.status())) {
    RaiseCaughtSignal();
    // The reader of the output has all that it wants.
    return absl::OkStatus();
  }
  TENON_RETURN_IF_ERROR(report.status());
  return TellOutcome(arguments, *report, absl::ToDoubleSeconds(absl::Now() - start));
}

absl::Status JoinOnCluster(const Arguments& arguments, const v1::JobSpec& spec) {
  if (arguments.join.detach && arguments.report.has_value()) {
    return absl::InvalidArgumentError(
        "--detach returns before there is a report\n  Pass --report to tenon wait.");
  }
  TENON_ASSIGN_OR_RETURN(ClusterClient::Options options, ClientOptionsOf(arguments));
  ClusterClient client(std::move(options));
  if (arguments.join.explain) {
    TENON_ASSIGN_OR_RETURN(const std::string plan, client.Explain(spec));
    return Print(PrintableLines(plan));
  }
  const ResourceArguments& resources = arguments.resources;
  if (!arguments.quiet && (resources.memory || resources.threads || resources.scratch)) {
    std::fputs(
        "tenon: workers have their own --memory, --threads and --scratch, so these are ignored\n",
        stderr);
  }

  const std::atomic<int>& stop_requests = CatchStopSignals();
  TENON_ASSIGN_OR_RETURN(v1::JobStatus job, client.Submit(spec));
  if (arguments.join.detach && stop_requests == 0) return Print(job.id() + "\n");
  {
    ProgressBar bar(!arguments.quiet);
    TENON_ASSIGN_OR_RETURN(job, client.Wait(job.id(), [&](const v1::JobStatus& status) {
      bar.Show(status);
      return stop_requests == 0;
    }));
  }
  if (job.state() == v1::JobStatus::STATE_CANCELLED) RaiseCaughtSignal();
  TENON_RETURN_IF_ERROR(OutcomeOf(job));
  return TellOutcome(arguments, job.report(), job.seconds());
}

}  // namespace

absl::Status RunJoinCommand(const Arguments& arguments) {
  TENON_ASSIGN_OR_RETURN(const std::string folder, CurrentFolder());
  TENON_ASSIGN_OR_RETURN(const v1::JobSpec spec, ToJobSpec(arguments.join, folder));
  TENON_RETURN_IF_ERROR(CheckReportPath(arguments, FilesOfJob(arguments, spec)));
  return arguments.cluster.has_value() ? JoinOnCluster(arguments, spec) : JoinHere(arguments, spec);
}

}  // namespace tenon
