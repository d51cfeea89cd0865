#ifndef TENON_CORE_EXPR_LEXER_H_
#define TENON_CORE_EXPR_LEXER_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace tenon {

struct Token {
  enum class Kind : uint8_t { kWord, kQuotedName, kText, kNumber, kSymbol, kEnd };

  // Whether this is the symbol `spelling`, or the unquoted word in any letter case.
  bool Is(absl::string_view spelling) const;
  bool is_name() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }

  Kind kind = Kind::kEnd;
  // As written, but without quotes, and with doubled quotes made single.
  std::string value;
  // Its bytes in the source, quotes included.
  size_t begin = 0;
  size_t end = 0;
};

// The few keywords that cannot name a column without quotes or a qualifier.
bool IsReservedWord(absl::string_view word);

// The tokens of some SQL, without blanks and comments, and a place among them.
class TokenCursor {
 public:
  // `sql` must outlive the cursor.
  static absl::StatusOr<TokenCursor> Open(absl::string_view sql);

  // Both stay at the kEnd token once they reach it. Tokens last as long as the cursor.
  const Token& Peek(size_t ahead = 0) const;
  const Token& Take();

  // Takes the next token if it Is `spelling`.
  bool TakeIf(absl::string_view spelling);
  absl::Status Expect(absl::string_view spelling);

  // The source from `first` to the end of the last token taken.
  absl::string_view TextFrom(const Token& first) const;

  // InvalidArgument: "LINE:COLUMN: fault", the source line with a caret under `token`, and then
  // the remedy, if there is one.
  absl::Status ErrorAt(const Token& token, absl::string_view fault,
                       absl::string_view remedy = "") const;

  // An ErrorAt the next token: "expected `wanted`, but found ...".
  absl::Status Unexpected(absl::string_view wanted, absl::string_view remedy = "") const;

 private:
  explicit TokenCursor(absl::string_view sql) : sql_(sql) {}

  // Appends the token at `at`, or passes over a blank or a comment. Returns where that ends.
  absl::StatusOr<size_t> Scan(size_t at);
  absl::StatusOr<size_t> ScanQuoted(size_t at);
  absl::StatusOr<size_t> ScanNumber(size_t at);
  size_t Append(Token::Kind kind, size_t begin, size_t end);
  absl::Status ErrorAtByte(size_t at, absl::string_view fault, absl::string_view remedy = "") const;

  absl::string_view sql_;
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_EXPR_LEXER_H_
