#include "core/expr/dates.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"

namespace tenon {
namespace {

constexpr std::array<absl::string_view, 12> kMonths = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<absl::string_view, 7> kWeekdays = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
constexpr std::array<absl::string_view, 2> kHalvesOfDay = {"am", "pm"};

constexpr absl::string_view kDayDirectives = "YymdejbBhaAFDnt%";
constexpr absl::string_view kTimeDirectives = "HIMSfpzsTR";

// Takes the letter of a directive, after its "%". Zero if the format ends first.
char ConsumeDirective(absl::string_view& format) {
  absl::ConsumePrefix(&format, "-");
  if (format.empty()) return 0;
  const char letter = format.front();
  format.remove_prefix(1);
  return letter;
}

// Takes the fields of a date off the front of a text.
class DateReader {
 public:
  explicit DateReader(absl::string_view text) : text_(text) {}

  absl::string_view rest() const { return text_; }

  bool Read(absl::string_view format) {
    while (!format.empty()) {
      const char next = format.front();
      format.remove_prefix(1);
      if (!(next == '%' ? ReadField(ConsumeDirective(format)) : ReadLiteral(next))) return false;
    }
    return true;
  }

  std::optional<DateTime> Finish() const {
    const int64_t hour = twelve_hours_ ? hour_ % 12 + (half_of_day_ - 1) * 12 : hour_;
    DateTime date = {absl::CivilSecond(year_, month_, day_, hour, minute_, second_), has_time_,
                     fraction_};
    // A day that does not exist has rolled over into the next month or year.
    if (date.time.day() != day_) return std::nullopt;
    date.time += (day_of_year_ - 1) * 24 * 3600;
    if (date.time.year() != year_) return std::nullopt;
    date.time += shift_seconds_;
    if (date.time.year() < 1 || date.time.year() > 9999) return std::nullopt;
    return date;
  }

 private:
  bool ReadLiteral(char wanted) {
    if (!absl::ascii_isspace(wanted)) return absl::ConsumePrefix(&text_, {&wanted, 1});
    text_ = absl::StripLeadingAsciiWhitespace(text_);
    return true;
  }

  bool ReadNumber(size_t min_digits, size_t max_digits, int64_t min, int64_t max, int64_t& value) {
    size_t count = 0;
    for (value = 0; count < std::min(max_digits, text_.size()) && absl::ascii_isdigit(text_[count]);
         ++count) {
      value = value * 10 + (text_[count] - '0');
    }
    text_.remove_prefix(count);
    return count >= min_digits && value >= min && value <= max;
  }

  // A whole name or its first three letters. `position` is from 1.
  bool ReadName(absl::Span<const absl::string_view> names, int64_t& position) {
    if (text_.empty()) return false;
    position = 0;
    for (const absl::string_view name : names) {
      ++position;
      if (name.front() != absl::ascii_tolower(text_.front())) continue;
      for (const absl::string_view form : {name, name.substr(0, 3)}) {
        if (!absl::StartsWithIgnoreCase(text_, form)) continue;
        text_.remove_prefix(form.size());
        return true;
      }
    }
    return false;
  }

  // Z, +01, +0100 or -01:00.
  bool ReadOffset() {
    if (ReadLiteral('Z')) return true;
    const bool west = ReadLiteral('-');
    int64_t hours = 0;
    int64_t minutes = 0;
    if (!(west || ReadLiteral('+')) || !ReadNumber(2, 2, 0, 23, hours)) return false;
    const bool has_minutes = ReadLiteral(':') || (!text_.empty() && absl::ascii_isdigit(text_[0]));
    if (has_minutes && !ReadNumber(2, 2, 0, 59, minutes)) return false;
    shift_seconds_ += (hours * 3600 + minutes * 60) * (west ? 1 : -1);
    return true;
  }

  bool ReadField(char directive) {
    has_time_ = has_time_ || absl::StrContains(kTimeDirectives, directive);
    int64_t value = 0;
    switch (directive) {
      case 'Y':
        return ReadNumber(4, 4, 1, 9999, year_);
      case 'y':
        if (!ReadNumber(2, 2, 0, 99, value)) return false;
        year_ = value + (value < 69 ? 2000 : 1900);
        return true;
      case 'm':
        return ReadNumber(1, 2, 1, 12, month_);
      case 'b':
      case 'B':
      case 'h':
        return ReadName(kMonths, month_);
      case 'd':
      case 'e':
        return ReadLiteral(' ') && ReadNumber(1, 2, 1, 31, day_);
      case 'j':
        return ReadNumber(1, 3, 1, 366, day_of_year_);
      case 'a':
      case 'A':
        return ReadName(kWeekdays, value);
      case 'H':
        return ReadNumber(1, 2, 0, 23, hour_);
      case 'I':
        twelve_hours_ = true;
        return ReadNumber(1, 2, 1, 12, hour_);
      case 'p':
        twelve_hours_ = true;
        return ReadName(kHalvesOfDay, half_of_day_);
      case 'M':
        return ReadNumber(1, 2, 0, 59, minute_);
      case 'S':
        return ReadNumber(1, 2, 0, 59, second_);
      case 'f':
        fraction_ = text_;
        if (!ReadNumber(1, 9, 0, INT64_MAX, value)) return false;
        fraction_.remove_suffix(text_.size());
        return true;
      case 'z':
        return ReadOffset();
      case 's':
        return ReadNumber(1, 12, 0, INT64_MAX, shift_seconds_);
      case 'F':
        return Read("%Y-%m-%d");
      case 'D':
        return Read("%m/%d/%y");
      case 'T':
        return Read("%H:%M:%S");
      case 'R':
        return Read("%H:%M");
      case 'n':
      case 't':
        return ReadLiteral(' ');
      default:
        return directive == '%' && ReadLiteral('%');
    }
  }

  absl::string_view text_;
  int64_t year_ = 1970;
  int64_t month_ = 1;
  int64_t day_ = 1;
  int64_t day_of_year_ = 1;
  int64_t hour_ = 0;
  int64_t half_of_day_ = 1;
  int64_t minute_ = 0;
  int64_t second_ = 0;
  int64_t shift_seconds_ = 0;
  absl::string_view fraction_;
  bool twelve_hours_ = false;
  bool has_time_ = false;
};

// Whether `text` is a date in `format`, alone or before what may be a time.
bool StartsWithDate(absl::string_view text, absl::string_view format) {
  DateReader reader(text);
  return reader.Read(format) &&
         (reader.rest().empty() || absl::StrContains(" T,:", reader.rest().front()));
}

bool HasIsoShape(absl::string_view text) {
  return text.size() >= 10 && text[4] == '-' && text[7] == '-' && absl::ascii_isdigit(text[9]);
}

char* PrintField(int64_t value, int digits, char* to) {
  for (int at = digits - 1; at >= 0; --at, value /= 10)
    to[at] = static_cast<char>('0' + value % 10);
  return to + digits;
}

}  // namespace

std::optional<absl::string_view> FindUnknownDirective(absl::string_view format) {
  for (size_t at = format.find('%'); at != absl::string_view::npos; at = format.find('%')) {
    const absl::string_view start = format.substr(at);
    format.remove_prefix(at + 1);
    const char letter = ConsumeDirective(format);
    if (!absl::StrContains(kDayDirectives, letter) && !absl::StrContains(kTimeDirectives, letter)) {
      return start.substr(0, start.size() - format.size());
    }
  }
  return std::nullopt;
}

std::optional<DateTime> ParseDate(absl::string_view text, absl::string_view format) {
  DateReader reader(absl::StripAsciiWhitespace(text));
  return reader.Read(format) && reader.rest().empty() ? reader.Finish() : std::nullopt;
}

std::optional<DateTime> ParseIsoDay(absl::string_view text) {
  DateReader day(absl::StripAsciiWhitespace(text));
  if (!day.Read("%F")) return std::nullopt;
  if (day.rest().empty()) return day.Finish();
  if (day.rest().front() != 'T' && day.rest().front() != ' ') return std::nullopt;
  for (const char* format : {"%T", "%R", "%T.%f", "%T%z", "%R%z", "%T.%f%z"}) {
    if (ParseDate(day.rest().substr(1), format)) return day.Finish();
  }
  return std::nullopt;
}

char* PrintIso(const DateTime& date, char* to) {
  to = PrintField(date.time.year(), 4, to);
  const auto append = [&to](char separator, int value) {
    *to = separator;
    to = PrintField(value, 2, to + 1);
  };
  append('-', date.time.month());
  append('-', date.time.day());
  if (!date.has_time) return to;
  append('T', date.time.hour());
  append(':', date.time.minute());
  append(':', date.time.second());
  if (!date.fraction.empty()) *to++ = '.';
  return std::copy(date.fraction.begin(), date.fraction.end(), to);
}

bool LooksLikeNonIsoDate(absl::string_view text) {
  if (text.size() < 6 || HasIsoShape(text)) return false;
  if (!absl::ascii_isdigit(text.front())) {
    return absl::StrContains(text, ' ') && DateReader(text).Read("%b") &&
           (StartsWithDate(text, "%b %d, %Y") || StartsWithDate(text, "%b %d %Y"));
  }
  // Each form under the character that follows its first number. Points need a full year, because
  // 1.2.10 is more likely a version.
  constexpr std::array<std::pair<char, const char*>, 17> kForms = {{
      {'/', "%d/%m/%Y"},
      {'/', "%m/%d/%Y"},
      {'/', "%d/%m/%y"},
      {'/', "%m/%d/%y"},
      {'/', "%Y/%m/%d"},
      {'/', "%d/%b/%Y"},
      {'-', "%d-%m-%Y"},
      {'-', "%m-%d-%Y"},
      {'-', "%d-%m-%y"},
      {'-', "%m-%d-%y"},
      {'-', "%Y-%m-%d"},
      {'-', "%d-%b-%Y"},
      {'-', "%d-%b-%y"},
      {'.', "%d.%m.%Y"},
      {'.', "%m.%d.%Y"},
      {'.', "%Y.%m.%d"},
      {' ', "%d %b %Y"},
  }};
  const auto after_number =
      std::find_if(text.begin(), text.end(), [](char c) { return !absl::ascii_isdigit(c); });
  // Every form has two separators alike, which spares decimals the search.
  if (after_number == text.end() ||
      std::find(after_number + 1, text.end(), *after_number) == text.end()) {
    return false;
  }
  return std::any_of(kForms.begin(), kForms.end(), [&](const auto& form) {
    return form.first == *after_number && StartsWithDate(text, form.second);
  });
}

}  // namespace tenon
