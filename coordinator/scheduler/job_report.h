#ifndef TENON_COORDINATOR_SCHEDULER_JOB_REPORT_H_
#define TENON_COORDINATOR_SCHEDULER_JOB_REPORT_H_

#include "coordinator/scheduler/job_run.h"
#include "tenon/v1/status.pb.h"

namespace tenon {

// The report of a finished run, about its first join. It leaves out what only the scheduler and the
// commit know: retries after faults, backups, and the bytes of headers.
v1::Report ReportOf(const JobRun& run);

// Sets the stages and the progress.
void DescribeProgress(const JobRun& run, v1::JobStatus& status);

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_JOB_REPORT_H_
