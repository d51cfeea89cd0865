#ifndef TENON_CLIENT_CLI_OUTCOME_H_
#define TENON_CLIENT_CLI_OUTCOME_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/arguments.h"
#include "tenon/v1/status.pb.h"

namespace tenon {

// Fails now if --report could not be written later, or would replace one of `spared`.
absl::Status CheckReportPath(const Arguments& arguments, const std::vector<std::string>& spared);

// Prints the summary and writes the report, as far as the arguments ask for them.
absl::Status TellOutcome(const Arguments& arguments, const v1::Report& report, double seconds);

// Writes to standard output.
absl::Status Print(const std::string& text);

}  // namespace tenon

#endif  // TENON_CLIENT_CLI_OUTCOME_H_
