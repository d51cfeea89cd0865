#ifndef TENON_TESTS_CLIENT_EMBEDDED_RUN_H_
#define TENON_TESTS_CLIENT_EMBEDDED_RUN_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/embedded.h"
#include "tests/support/temp_folder.h"

namespace tenon {

struct EmbeddedResult {
  v1::Report report;
  // Of the file or folder "out", in order.
  std::vector<std::string> lines;
};

// Runs a job whose output is "out" in `folder`, and checks that it leaves nothing else there.
absl::StatusOr<EmbeddedResult> RunInFolder(const TempFolder& folder, EmbeddedJob job);

}  // namespace tenon

#endif  // TENON_TESTS_CLIENT_EMBEDDED_RUN_H_
