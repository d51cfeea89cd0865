#ifndef TENON_CORE_FORMAT_UNREADABLE_H_
#define TENON_CORE_FORMAT_UNREADABLE_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace tenon {

// Refusals of files that are not delimited UTF-8 text, each with a way to make them so.

absl::Status CheckExtensionIsText(absl::string_view name);

// `start` is the file's first bytes.
absl::Status CheckNotUtf16(absl::string_view name, absl::string_view start);

// For a file in whose first kStreamReplayBytes no row ends. It has no location.
absl::Status NoFirstRowError(absl::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_UNREADABLE_H_
