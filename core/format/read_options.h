#ifndef TENON_CORE_FORMAT_READ_OPTIONS_H_
#define TENON_CORE_FORMAT_READ_OPTIONS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// Checks `options`, and gives as much of the dialect as they settle.
absl::StatusOr<v1::Dialect> DialectOf(const v1::ReadOptions& options);

// Whether `delimiter` holds the quote or the escape character of `dialect`.
bool ClashesWithQuoting(absl::string_view delimiter, const v1::Dialect& dialect);

bool HasHeader(const v1::ReadOptions& options);

// A comma for .csv and a tab for .tsv, or else empty.
absl::string_view DelimiterOfExtension(absl::string_view path);

// For a remedy: "--skip", or "--skip (--left-skip for this input alone)".
std::string OptionForSide(absl::string_view option, absl::string_view side);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_READ_OPTIONS_H_
