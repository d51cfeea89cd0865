#ifndef TENON_CLIENT_CLI_COMMANDS_H_
#define TENON_CLIENT_CLI_COMMANDS_H_

#include "absl/status/status.h"
#include "client/cli/arguments.h"

namespace tenon {

// Each prints its own results, and returns what is to be said about a failure.

absl::Status RunJoinCommand(const Arguments& arguments);

// jobs, status, wait, cancel and workers.
absl::Status RunQueryCommand(const Arguments& arguments);

absl::Status RunCoordinatorCommand(const Arguments& arguments);
absl::Status RunWorkerCommand(const Arguments& arguments);
absl::Status RunClusterCommand(const Arguments& arguments);
absl::Status RunHealthCommand(const Arguments& arguments);
absl::Status RunInitCommand(const Arguments& arguments);

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_COMMANDS_H_
