#ifndef TENON_CORE_EXPR_DATES_H_
#define TENON_CORE_EXPR_DATES_H_

#include <cstddef>
#include <optional>

#include "absl/strings/string_view.h"
#include "absl/time/civil_time.h"

namespace tenon {

struct DateTime {
  absl::CivilSecond time;
  bool has_time = false;
  // The digits after the seconds' point, at most 9. They point into the text that was read.
  absl::string_view fraction;
};

// The first directive of a strptime format that ParseDate does not know, such as "%Q".
std::optional<absl::string_view> FindUnknownDirective(absl::string_view format);

// Reads all of `text` but outer blanks, with English names, whatever the locale. A time with an
// offset is moved to UTC. Nothing if it does not fit the format or there is no such day or time.
std::optional<DateTime> ParseDate(absl::string_view text, absl::string_view format);

// The day of an ISO date, which may be followed by a time.
std::optional<DateTime> ParseIsoDay(absl::string_view text);

inline constexpr size_t kMaxIsoBytes = 29;

// Writes 2024-03-01 or 2024-03-01T14:05:00, and returns the end.
char* PrintIso(const DateTime& date, char* to);

// Whether `text` starts with a date whose bytes are not in date order, such as 03/01/2024, 2024-3-1
// or 1 Mar 2024.
bool LooksLikeNonIsoDate(absl::string_view text);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_DATES_H_
