#ifndef TENON_CLIENT_CLI_JOB_SPEC_H_
#define TENON_CLIENT_CLI_JOB_SPEC_H_

#include "absl/status/statusor.h"
#include "client/cli/arguments.h"
#include "tenon/v1/job.pb.h"

namespace tenon {

// What `tenon join` asks for, as any other client would put it. All its errors are InvalidArgument.
absl::StatusOr<v1::JobSpec> ToJobSpec(const JoinArguments& join,
                                      const std::string& working_directory);

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_JOB_SPEC_H_
