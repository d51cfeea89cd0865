#ifndef TENON_CORE_EXPR_NUMBER_TEXT_H_
#define TENON_CORE_EXPR_NUMBER_TEXT_H_

#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/string_view.h"

namespace tenon {

// The parts of a number of any length, as it is written: "-012.50e3" is {true, "012", "50", 3}.
struct NumberText {
  bool negative = false;
  absl::string_view whole;
  absl::string_view fraction;
  int64_t exponent = 0;
};

// Reads an optional sign, digits with an optional point, and an optional exponent below 10^18.
// Nothing else may be in `text`, not even blanks.
std::optional<NumberText> ScanNumber(absl::string_view text);

// How a value is read, wherever it may be a number.
inline std::optional<NumberText> ScanBetweenBlanks(absl::string_view text) {
  return ScanNumber(absl::StripAsciiWhitespace(text));
}

}  // namespace tenon

#endif  // TENON_CORE_EXPR_NUMBER_TEXT_H_
