#ifndef TENON_CORE_BASE_LOG_H_
#define TENON_CORE_BASE_LOG_H_

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"

namespace tenon {

// The servers' log, on standard error. Each entry is made Printable, so it is always one line.

void WriteLog(bool is_warning, absl::string_view text);

template <typename... Parts>
void LogInfo(const Parts&... parts) {
  WriteLog(/*is_warning=*/false, absl::StrCat(parts...));
}

template <typename... Parts>
void LogWarning(const Parts&... parts) {
  WriteLog(/*is_warning=*/true, absl::StrCat(parts...));
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_LOG_H_
