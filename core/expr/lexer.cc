#include "core/expr/lexer.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/expr/characters.h"
#include "core/expr/number_text.h"

namespace tenon {
namespace {

constexpr std::array kReservedWords = {"and",  "as",     "between", "case", "else", "false",
                                       "from", "in",     "is",      "like", "not",  "null",
                                       "or",   "select", "then",    "true", "when", "where"};

// Each comes before any that is its prefix.
constexpr std::array kSymbols = {"<>", "!=", "<=", ">=", "==", "||", "<", ">", "=", "+",
                                 "-",  "*",  "/",  "%",  "(",  ")",  ",", ".", ";"};

// How much of a long line an error shows on each side of its place.
constexpr size_t kContextBytes = 80;

size_t EndOfWord(absl::string_view sql, size_t at) {
  while (at < sql.size()) {
    const Character character = FirstCharacter(sql.substr(at));
    if (!IsWordCharacter(character.code_point)) break;
    at += character.bytes;
  }
  return at;
}

std::string ShowSource(absl::string_view text) {
  return Printable(absl::StrReplaceAll(text, {{"\t", " "}}));
}

}  // namespace

bool Token::Is(absl::string_view spelling) const {
  return (kind == Kind::kWord || kind == Kind::kSymbol) && absl::EqualsIgnoreCase(value, spelling);
}

bool IsReservedWord(absl::string_view word) {
  return std::any_of(kReservedWords.begin(), kReservedWords.end(), [word](const char* reserved) {
    return absl::EqualsIgnoreCase(word, reserved);
  });
}

absl::StatusOr<TokenCursor> TokenCursor::Open(absl::string_view sql) {
  TokenCursor cursor(sql);
  for (size_t at = 0; at < sql.size();) {
    const Character character = FirstCharacter(sql.substr(at));
    if (character.code_point < 0) return cursor.ErrorAtByte(at, "this byte is not UTF-8");
    at += character.bytes;
  }
  for (size_t at = 0; at < sql.size();) {
    TENON_ASSIGN_OR_RETURN(at, cursor.Scan(at));
  }
  const size_t end = cursor.tokens_.empty() ? 0 : cursor.tokens_.back().end;
  cursor.Append(Token::Kind::kEnd, end, end);
  return cursor;
}

absl::StatusOr<size_t> TokenCursor::Scan(size_t at) {
  const absl::string_view rest = sql_.substr(at);
  const Character first = FirstCharacter(rest);
  if (IsWhiteSpace(first.code_point)) return at + first.bytes;
  if (absl::StartsWith(rest, "--")) return std::min(sql_.find_first_of("\r\n", at), sql_.size());
  if (absl::StartsWith(rest, "/*")) {
    const size_t close = sql_.find("*/", at + 2);
    if (close == absl::string_view::npos) return ErrorAtByte(at, "this comment is never closed");
    return close + 2;
  }
  if (rest[0] == '\'' || rest[0] == '"') return ScanQuoted(at);

  // In l.2024 the point follows a qualifier, and the digits are a name.
  const Token* touching = !tokens_.empty() && tokens_.back().end == at ? &tokens_.back() : nullptr;
  const bool in_column =
      touching != nullptr &&
      (touching->Is(".") || (touching->is_name() && !IsReservedWord(touching->value)));
  const size_t first_digit = rest[0] == '.' && rest.size() > 1 ? 1 : 0;
  if (!in_column && absl::ascii_isdigit(rest[first_digit])) return ScanNumber(at);
  if (IsWordCharacter(first.code_point)) return Append(Token::Kind::kWord, at, EndOfWord(sql_, at));
  for (const absl::string_view symbol : kSymbols) {
    if (absl::StartsWith(rest, symbol)) return Append(Token::Kind::kSymbol, at, at + symbol.size());
  }
  return ErrorAtByte(at, absl::StrCat("unexpected character ", Quoted(rest.substr(0, first.bytes))),
                     "Write text in 'single quotes', and unusual names in \"double quotes\".");
}

absl::StatusOr<size_t> TokenCursor::ScanQuoted(size_t at) {
  const char quote = sql_[at];
  Token token = {quote == '"' ? Token::Kind::kQuotedName : Token::Kind::kText, "", at, at};
  // 'it''s' is two quoted runs that touch.
  while (token.end < sql_.size() && sql_[token.end] == quote) {
    const size_t close = sql_.find(quote, token.end + 1);
    if (close == absl::string_view::npos) {
      return ErrorAtByte(at, "this quote is never closed", "Double a quote that is inside quotes.");
    }
    if (token.end != at) token.value += quote;
    token.value.append(sql_.data() + token.end + 1, close - token.end - 1);
    token.end = close + 1;
  }
  tokens_.push_back(std::move(token));
  return tokens_.back().end;
}

absl::StatusOr<size_t> TokenCursor::ScanNumber(size_t at) {
  size_t end = EndOfWord(sql_, std::min(sql_.find_first_not_of("0123456789.", at), sql_.size()));
  if (absl::ascii_tolower(sql_[end - 1]) == 'e' && end < sql_.size() &&
      (sql_[end] == '+' || sql_[end] == '-')) {
    end = EndOfWord(sql_, end + 1);
  }
  const absl::string_view text = sql_.substr(at, end - at);
  if (!tenon::ScanNumber(text)) {
    return ErrorAtByte(at, absl::StrCat(Quoted(text), " is not a number"),
                       "Write a name that starts with a digit in double quotes.");
  }
  return Append(Token::Kind::kNumber, at, end);
}

size_t TokenCursor::Append(Token::Kind kind, size_t begin, size_t end) {
  tokens_.push_back({kind, std::string(sql_.substr(begin, end - begin)), begin, end});
  return end;
}

const Token& TokenCursor::Peek(size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& TokenCursor::Take() {
  const Token& token = Peek();
  if (token.kind != Token::Kind::kEnd) ++next_;
  return token;
}

bool TokenCursor::TakeIf(absl::string_view spelling) {
  if (!Peek().Is(spelling)) return false;
  Take();
  return true;
}

absl::Status TokenCursor::Expect(absl::string_view spelling) {
  if (TakeIf(spelling)) return absl::OkStatus();
  return Unexpected(absl::ascii_isalpha(spelling.front()) ? absl::AsciiStrToUpper(spelling)
                                                          : Quoted(spelling));
}

absl::string_view TokenCursor::TextFrom(const Token& first) const {
  return sql_.substr(first.begin, tokens_[next_ - 1].end - first.begin);
}

absl::Status TokenCursor::ErrorAt(const Token& token, absl::string_view fault,
                                  absl::string_view remedy) const {
  return ErrorAtByte(token.begin, fault, remedy);
}

absl::Status TokenCursor::Unexpected(absl::string_view wanted, absl::string_view remedy) const {
  const Token& token = Peek();
  std::string found = Excerpt(sql_.substr(token.begin, token.end - token.begin));
  if (token.kind == Token::Kind::kSymbol) found = Quoted(found);
  if (token.kind == Token::Kind::kEnd) found = "the end";
  return ErrorAt(token, absl::StrCat("expected ", wanted, ", but found ", found), remedy);
}

absl::Status TokenCursor::ErrorAtByte(size_t at, absl::string_view fault,
                                      absl::string_view remedy) const {
  absl::string_view before = sql_.substr(0, at);
  const size_t line = std::count(before.begin(), before.end(), '\n') + 1;
  if (line > 1) before.remove_prefix(before.rfind('\n') + 1);
  const size_t column = CountCharacters(before) + 1;
  const std::string lead =
      before.size() <= kContextBytes
          ? ShowSource(before)
          : "..." + ShowSource(SkipCharacters(before.substr(before.size() - kContextBytes), 1));
  const absl::string_view after = sql_.substr(at, sql_.find_first_of("\r\n", at) - at);
  return absl::InvalidArgumentError(absl::StrCat(
      line, ":", column, ": ", fault, "\n  ", lead, Excerpt(ShowSource(after), kContextBytes),
      "\n  ", std::string(DisplayWidth(lead), ' '), "^", remedy.empty() ? "" : "\n  ", remedy));
}

}  // namespace tenon
