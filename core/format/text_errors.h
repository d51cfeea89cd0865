#ifndef TENON_CORE_FORMAT_TEXT_ERRORS_H_
#define TENON_CORE_FORMAT_TEXT_ERRORS_H_

#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "core/format/row_parser.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// What can be wrong with a row of delimited text, each with the row and a remedy. `text` starts at
// the row. The messages have no location: callers put "FILE:LINE: " before them, or add an Origin.

absl::Status WrongFieldCountError(const v1::Layout& layout, size_t fields, absl::string_view text);

// For kUnclosedQuote and kTextAfterQuote.
absl::Status QuotingError(RowParser::Outcome outcome, absl::string_view text);

// `bad_offset` is that of the first invalid byte in `text`.
absl::Status InvalidUtf8Error(absl::string_view text, size_t bad_offset);

absl::Status RowTooLongError(uint64_t max_row_bytes, absl::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_FORMAT_TEXT_ERRORS_H_
