#ifndef TENON_COORDINATOR_JOB_OUTPUT_H_
#define TENON_COORDINATOR_JOB_OUTPUT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/storage/staged_output.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/plan.pb.h"
#include "tenon/v1/status.pb.h"

namespace tenon {

// What joins a plan to its StagedOutput, in both the embedded and the cluster shell.

StagedOutput::Options StagingOptions(const std::string& job_id, const v1::OutputSpec& spec,
                                     const v1::Plan& plan);

// Publishes the parts, or a header alone if there are none, and sets the report's output bytes.
// Safe to repeat after a crash.
absl::Status CommitParts(Storage& storage, const v1::TextOutput& format,
                         std::vector<StagedPart> parts, StagedOutput& output, v1::Report& report);

}  // namespace tenon

#endif  // TENON_COORDINATOR_JOB_OUTPUT_H_
