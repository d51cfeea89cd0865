#include "core/base/status.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace tenon {

void CheckFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "tenon: bug at %s:%d: %s is false\n", file, line, condition);
  std::abort();
}

absl::Status SystemError(int error_number, absl::string_view action, absl::string_view path) {
  absl::StatusCode code = absl::StatusCode::kFailedPrecondition;
  if (error_number == ENOENT) code = absl::StatusCode::kNotFound;
  if (error_number == EACCES) code = absl::StatusCode::kPermissionDenied;
  return {code, absl::StrCat("cannot ", action, " ", Printable(path), ": ",
                             std::generic_category().message(error_number))};
}

}  // namespace tenon
