#include "core/expr/number_text.h"

namespace tenon {
namespace {

// Leaves room to add any text's length to an exponent.
constexpr int64_t kExponentLimit = 1'000'000'000'000'000'000;

bool Consume(absl::string_view& text, char wanted) {
  if (text.empty() || text.front() != wanted) return false;
  text.remove_prefix(1);
  return true;
}

// True for a minus.
bool ConsumeSign(absl::string_view& text) { return !Consume(text, '+') && Consume(text, '-'); }

absl::string_view ConsumeDigits(absl::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const absl::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

}  // namespace

std::optional<NumberText> ScanNumber(absl::string_view text) {
  NumberText number;
  number.negative = ConsumeSign(text);
  number.whole = ConsumeDigits(text);
  if (Consume(text, '.')) number.fraction = ConsumeDigits(text);
  if (number.whole.empty() && number.fraction.empty()) return std::nullopt;
  if (Consume(text, 'e') || Consume(text, 'E')) {
    const bool negative = ConsumeSign(text);
    const absl::string_view digits = ConsumeDigits(text);
    if (digits.empty()) return std::nullopt;
    for (const char digit : digits) {
      if (number.exponent >= kExponentLimit / 10) return std::nullopt;
      number.exponent = number.exponent * 10 + (digit - '0');
    }
    if (negative) number.exponent = -number.exponent;
  }
  if (!text.empty()) return std::nullopt;
  return number;
}

}  // namespace tenon
