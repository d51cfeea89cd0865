#include "core/base/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace tenon {
namespace {

void AppendEscaped(char byte, std::string& out) {
  switch (byte) {
    case '\n':
      out += "\\n";
      break;
    case '\r':
      out += "\\r";
      break;
    case '\t':
      out += "\\t";
      break;
    default:
      absl::StrAppendFormat(&out, "\\x%02x", static_cast<uint8_t>(byte));
  }
}

}  // namespace

std::string Printable(absl::string_view bytes) { return Excerpt(bytes, bytes.size()); }

std::string PrintableLines(absl::string_view message) {
  return absl::StrJoin(absl::StrSplit(message, '\n'), "\n",
                       [](std::string* out, absl::string_view line) { *out += Printable(line); });
}

std::string Excerpt(absl::string_view bytes, size_t max_bytes) {
  std::string out;
  size_t at = 0;
  while (at < std::min(bytes.size(), max_bytes)) {
    utf8proc_int32_t code_point = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(bytes.data() + at),
                         static_cast<utf8proc_ssize_t>(bytes.size() - at), &code_point);
    if (length > 0 && utf8proc_category(code_point) != UTF8PROC_CATEGORY_CC) {
      out.append(bytes.data() + at, length);
      at += length;
    } else {
      AppendEscaped(bytes[at++], out);
    }
  }
  if (at < bytes.size()) out += "...";
  return out;
}

std::string Quoted(absl::string_view bytes) { return absl::StrCat("\"", Excerpt(bytes), "\""); }

std::string FormatCount(uint64_t count) {
  std::string digits = absl::StrCat(count);
  for (size_t at = digits.size(); at > 3; at -= 3) digits.insert(at - 3, 1, ',');
  return digits;
}

std::string FormatCount(uint64_t count, absl::string_view noun) {
  return absl::StrCat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024; ++unit) value /= 1024;
  return absl::StrFormat("%.*f %s", value == std::floor(value) ? 0 : 1, value, kUnits[unit]);
}

absl::StatusOr<uint64_t> ParseBytes(absl::string_view text) {
  const size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::string unit = absl::AsciiStrToLower(absl::StripAsciiWhitespace(text.substr(digits)));
  double scale = unit.empty() || unit == "b" ? 1 : 0;
  const absl::string_view prefixes = "kmgt";
  if (const size_t power = prefixes.find(unit[0]); power != absl::string_view::npos) {
    const std::string suffix = unit.substr(1);
    if (suffix.empty() || suffix == "ib") scale = std::pow(1024, power + 1);
    if (suffix == "b") scale = std::pow(1000, power + 1);
  }
  double value = 0;
  if (scale == 0 || !absl::SimpleAtod(text.substr(0, digits), &value) || value * scale > 0x1p60) {
    return absl::InvalidArgumentError(
        absl::StrCat(Quoted(text), " is not a size such as 4096, 256MiB or 2GB"));
  }
  return static_cast<uint64_t>(value * scale);
}

}  // namespace tenon
