#ifndef TENON_CORE_EXPR_PARSER_H_
#define TENON_CORE_EXPR_PARSER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/expr/lexer.h"
#include "tenon/v1/expr.pb.h"

namespace tenon {

// The deepest nesting that an expression may have. It keeps a plan within protobuf's own limit.
inline constexpr int kMaxExpressionDepth = 40;

struct SelectItem {
  // Set for `*` (empty) and `l.*` ("l"), which leave the other members unused.
  std::optional<std::string> star;
  v1::Expr expr;
  std::optional<std::string> alias;
  // The expression as written, which names its column where there is no alias.
  std::string text;
};

// Both leave columns unbound. A syntax error, an unknown function or a wrong number of arguments
// is InvalidArgument, and starts with "LINE:COLUMN: ".
absl::StatusOr<v1::Expr> ParseExpression(absl::string_view sql);
absl::StatusOr<std::vector<SelectItem>> ParseSelectList(absl::string_view sql);

// The same inside a longer statement: each stops at the first token that cannot continue it.
absl::StatusOr<v1::Expr> ParseExpression(TokenCursor& tokens);
absl::StatusOr<SelectItem> ParseSelectItem(TokenCursor& tokens);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_PARSER_H_
