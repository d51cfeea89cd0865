#include "core/format/row_parser.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "core/row/cell.h"

namespace tenon {
namespace {

uint8_t ByteAt(const char* at) { return static_cast<uint8_t>(*at); }
bool IsBlank(char byte) { return byte == ' ' || byte == '\t'; }
bool IsLineEnd(char byte) { return byte == '\n' || byte == '\r'; }

absl::string_view Between(const char* from, const char* to) {
  return {from, static_cast<size_t>(to - from)};
}

}  // namespace

RowParser::RowParser(const v1::Dialect& dialect)
    : delimiter_(dialect.delimiter()),
      whitespace_(dialect.whitespace()),
      space_after_delimiter_(dialect.space_after_delimiter()),
      quote_(dialect.quote().empty() ? kNoByte : ByteAt(dialect.quote().data())),
      escape_(dialect.escape().empty() ? kNoByte : ByteAt(dialect.escape().data())) {
  for (const int byte : {int{'\n'}, int{'\r'}, quote_, escape_}) {
    if (byte != kNoByte) stops_quoted_[byte] = true;
  }
  stops_bare_ = stops_quoted_;
  if (whitespace_) stops_bare_[' '] = stops_bare_['\t'] = true;
  if (!delimiter_.empty()) stops_bare_[ByteAt(delimiter_.data())] = true;
}

inline size_t RowParser::DelimiterAt(const char* at, const char* end) const {
  if (whitespace_) return IsBlank(*at) ? 1 : 0;
  if (delimiter_.size() == 1) return *at == delimiter_[0] ? 1 : 0;
  return absl::StartsWith(Between(at, end), delimiter_) ? delimiter_.size() : 0;
}

size_t RowParser::EscapedAt(const char* at, const char* end) const {
  if (at == end) return 0;
  if (ByteAt(at) == quote_ || ByteAt(at) == escape_) return 1;
  return IsLineEnd(*at) ? LineEndBytes(Between(at, end)) : DelimiterAt(at, end);
}

inline void RowParser::AddField(size_t copied_from, const char* run, const char* run_end) {
  if (fields_.size() > kMaxColumns) return;
  if (unescaped_.size() != copied_from) {
    unescaped_.append(run, run_end - run);
    copied_.push_back({fields_.size(), copied_from, unescaped_.size() - copied_from});
  }
  fields_.emplace_back(run, run_end - run);
}

inline const char* RowParser::ParseBare(const char* at, const char* end) {
  const size_t copied_from = unescaped_.size();
  const char* run = at;
  while (true) {
    while (at != end && !stops_bare_[ByteAt(at)]) ++at;
    if (at == end || IsLineEnd(*at) || DelimiterAt(at, end) != 0) break;
    const size_t escaped = ByteAt(at) == escape_ ? EscapedAt(at + 1, end) : 0;
    if (escaped != 0) {
      unescaped_.append(run, at - run);
      run = ++at;
      if (IsLineEnd(*at)) ++lines_;
    }
    if (ByteAt(at) == quote_) has_stray_quote_ = true;
    at += std::max<size_t>(escaped, 1);
  }
  AddField(copied_from, run, at);
  return at;
}

inline const char* RowParser::ParseQuoted(const char* at, const char* end) {
  const size_t copied_from = unescaped_.size();
  const char* run = at;
  while (true) {
    while (at != end && !stops_quoted_[ByteAt(at)]) ++at;
    if (at == end) return nullptr;
    size_t escaped = 0;
    if (ByteAt(at) == quote_) {
      if (at + 1 == end || ByteAt(at + 1) != quote_) break;
      escaped = 1;
    } else if (ByteAt(at) == escape_) {
      escaped = EscapedAt(at + 1, end);
    }
    if (escaped != 0) {
      unescaped_.append(run, at - run);
      run = ++at;
    }
    const size_t line_end = LineEndBytes(Between(at, end));
    if (line_end != 0) ++lines_;
    at += std::max({escaped, line_end, size_t{1}});
  }
  AddField(copied_from, run, at);
  has_quoted_field_ = true;
  return at + 1;
}

RowParser::Outcome RowParser::Parse(absl::string_view text, bool at_end) {
  if (text.empty()) return Outcome::kIncomplete;
  fields_.clear();
  copied_.clear();
  unescaped_.clear();
  lines_ = 1;
  has_stray_quote_ = has_quoted_field_ = false;

  const char* at = text.data();
  const char* const end = at + text.size();
  if (whitespace_) at = std::find_if_not(at, end, IsBlank);
  while (true) {
    if (at != end && ByteAt(at) == quote_) {
      at = ParseQuoted(at + 1, end);
      if (at == nullptr) return at_end ? Outcome::kUnclosedQuote : Outcome::kIncomplete;
    } else {
      at = ParseBare(at, end);
    }
    if (at == end || IsLineEnd(*at)) break;

    const size_t delimiter = DelimiterAt(at, end);
    if (delimiter == 0) {
      const bool may_be_cut = !at_end && absl::StartsWith(delimiter_, Between(at, end));
      return may_be_cut ? Outcome::kIncomplete : Outcome::kTextAfterQuote;
    }
    at += delimiter;
    if (whitespace_) {
      at = std::find_if_not(at, end, IsBlank);
      if (at == end || IsLineEnd(*at)) break;
    } else if (space_after_delimiter_) {
      while (at != end && *at == ' ') ++at;
    }
  }
  return EndRow(text, at, at_end);
}

RowParser::Outcome RowParser::EndRow(absl::string_view text, const char* at, bool at_end) {
  const absl::string_view rest = text.substr(at - text.data());
  if (!at_end && (rest.empty() || rest == "\r")) return Outcome::kIncomplete;
  bytes_ = text.size() - rest.size() + LineEndBytes(rest);
  if (!copied_.empty()) unescaped_.append(kPadding, '\0');
  // Only now has `unescaped_` stopped moving.
  for (const CopiedField& copy : copied_) {
    fields_[copy.field] = absl::string_view(unescaped_.data() + copy.offset, copy.size);
  }
  return Outcome::kRow;
}

bool RowParser::is_blank() const {
  if (fields_.size() > kMaxColumns) return false;
  if (has_quoted_field_ && fields_.size() == 1 && fields_[0].empty()) return false;
  return std::ranges::all_of(
      fields_, [](absl::string_view field) { return std::ranges::all_of(field, IsBlank); });
}

}  // namespace tenon
