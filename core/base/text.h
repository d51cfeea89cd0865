#ifndef TENON_CORE_BASE_TEXT_H_
#define TENON_CORE_BASE_TEXT_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tenon {

// `bytes` made safe for a message, a log or a protobuf string: control characters and bytes that
// are not UTF-8 become escapes such as \n and \xff.
std::string Printable(absl::string_view bytes);

// Like Printable, but keeps line feeds. For a message that came from another process.
std::string PrintableLines(absl::string_view message);

// Like Printable, but cut with "..." after `max_bytes`.
std::string Excerpt(absl::string_view bytes, size_t max_bytes = 120);

// An Excerpt in double quotes.
std::string Quoted(absl::string_view bytes);

// "1,234,567".
std::string FormatCount(uint64_t count);

// "1 row", "2,000 rows".
std::string FormatCount(uint64_t count, absl::string_view noun);

// "512 B", "1.5 GiB".
std::string FormatBytes(uint64_t bytes);

// Reads "4096", "256MiB" or "1.5GB". A lone K, M, G or T is a power of 1,024.
absl::StatusOr<uint64_t> ParseBytes(absl::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_BASE_TEXT_H_
