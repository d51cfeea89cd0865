#include "absl/strings/str_cat.h"
#include "client/cli/commands.h"
#include "client/cli/outcome.h"
#include "client/cli/settings.h"
#include "client/display/json.h"
#include "client/display/progress_bar.h"
#include "client/display/tables.h"
#include "core/base/status.h"
#include "rpc/health.h"

namespace tenon {
namespace {

absl::Status ListJobs(const Arguments& arguments, ClusterClient& client) {
  TENON_ASSIGN_OR_RETURN(const auto jobs, client.Jobs());
  return Print(arguments.json ? JobsJson(jobs) + "\n" : JobsTable(jobs));
}

absl::Status ListWorkers(const Arguments& arguments, ClusterClient& client) {
  TENON_ASSIGN_OR_RETURN(const auto workers, client.Workers());
  return Print(arguments.json ? WorkersJson(workers) + "\n" : WorkersTable(workers));
}

absl::Status ShowJob(const Arguments& arguments, ClusterClient& client) {
  TENON_ASSIGN_OR_RETURN(const v1::JobStatus job, client.Get(arguments.job_id));
  return Print(arguments.json ? JobJson(job) + "\n" : JobText(job));
}

// Interrupting this leaves the job running.
absl::Status WaitForJob(const Arguments& arguments, ClusterClient& client) {
  TENON_RETURN_IF_ERROR(CheckReportPath(arguments, {}));
  v1::JobStatus job;
  {
    ProgressBar bar(!arguments.quiet);
    TENON_ASSIGN_OR_RETURN(job, client.Wait(arguments.job_id, [&](const v1::JobStatus& status) {
      bar.Show(status);
      return true;
    }));
  }
  if (arguments.json) TENON_RETURN_IF_ERROR(Print(JobJson(job) + "\n"));
  TENON_RETURN_IF_ERROR(OutcomeOf(job));
  return TellOutcome(arguments, job.report(), job.seconds());
}

absl::Status CancelJob(const Arguments& arguments, ClusterClient& client) {
  TENON_ASSIGN_OR_RETURN(const v1::JobStatus job, client.Cancel(arguments.job_id));
  if (arguments.json) TENON_RETURN_IF_ERROR(Print(JobJson(job) + "\n"));
  if (job.state() == v1::JobStatus::STATE_CANCELLED) return absl::OkStatus();
  return absl::FailedPreconditionError(absl::StrCat("too late: the job has ", StateName(job)));
}

}  // namespace

absl::Status RunQueryCommand(const Arguments& arguments) {
  TENON_ASSIGN_OR_RETURN(ClusterClient::Options options, ClientOptionsOf(arguments));
  ClusterClient client(std::move(options));
  switch (arguments.command) {
    case Arguments::Command::kJobs:
      return ListJobs(arguments, client);
    case Arguments::Command::kWorkers:
      return ListWorkers(arguments, client);
    case Arguments::Command::kWait:
      return WaitForJob(arguments, client);
    case Arguments::Command::kCancel:
      return CancelJob(arguments, client);
    default:
      return ShowJob(arguments, client);
  }
}

absl::Status RunHealthCommand(const Arguments& arguments) {
  // A health check needs no token, so it does not ask for one.
  Arguments tokenless = arguments;
  tokenless.credentials.token = "unused";
  tokenless.credentials.token_file.clear();
  TENON_ASSIGN_OR_RETURN(const ClusterClient::Options options, ClientOptionsOf(tokenless));
  return CheckHealth(options.coordinator, options.credentials);
}

}  // namespace tenon
