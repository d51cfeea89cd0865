#ifndef TENON_CORE_BASE_STATUS_H_
#define TENON_CORE_BASE_STATUS_H_

#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

// A status is for the world's faults and TENON_CHECK for ours. The code says whose move it is:
//
//   InvalidArgument    the request is wrong: an option, a column name, a syntax error
//   Unavailable        a peer or a scratch disk failed, so another attempt may succeed
//   anything else      the job fails at once
//
// A message is valid UTF-8 (see Printable). Its first line states the fault, and further lines,
// indented by two spaces, give the value and the remedy.

#define TENON_RETURN_IF_ERROR(expression)                               \
  do {                                                                  \
    if (absl::Status tenon_status = (expression); !tenon_status.ok()) { \
      return tenon_status;                                              \
    }                                                                   \
  } while (false)

#define TENON_PASTE_INNER(a, b) a##b
#define TENON_PASTE(a, b) TENON_PASTE_INNER(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TENON_ASSIGN_OR_RETURN(target, expression)          \
  auto TENON_PASTE(tenon_result_, __LINE__) = (expression); \
  if (!TENON_PASTE(tenon_result_, __LINE__).ok()) {         \
    return TENON_PASTE(tenon_result_, __LINE__).status();   \
  }                                                         \
  target = *std::move(TENON_PASTE(tenon_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#define TENON_CHECK(condition) \
  ((condition) ? void() : ::tenon::CheckFailed(#condition, __FILE__, __LINE__))

namespace tenon {

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

// "cannot open a.csv: No such file or directory", from an errno value. Never InvalidArgument or
// Unavailable.
absl::Status SystemError(int error_number, absl::string_view action, absl::string_view path);

}  // namespace tenon

#endif  // TENON_CORE_BASE_STATUS_H_
