#ifndef TENON_CORE_EXPR_SYNTAX_H_
#define TENON_CORE_EXPR_SYNTAX_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "tenon/v1/expr.pb.h"

// The calls that stand for SQL's operators. A chain is one call, so that its length adds no depth.
//
//   "+" "-" "*" "/" "%"     any number of arguments, from the left; one alone is a sign
//   "+-", "*/*" and so on   a mixed chain, with an operator for each step: a + b - c is "+-"
//   "and" "or" "||"         any number of arguments
//   "=" "<>" "<" "<=" ">" ">=", "not", "is null"
//   "in"                    value, candidates...
//   "between"               value, low, high
//   "like"                  value, pattern, optional escape
//   "case"                  condition, result, ..., optional ELSE result
//   "case of"               value, candidate, result, ..., optional ELSE result
//   "cast text", "cast integer", "cast boolean", "cast date"
//   "cast decimal"          value, optional precision, optional scale
//
// IS NOT NULL, NOT IN and the like are a "not" around the plain form.

namespace tenon {

// The planner's own functions.
//
// The arguments as one key that equals another only if each part does. Null if any part is null.
inline constexpr absl::string_view kJoinKeyFunction = "#join_key";
// Bytes that order as the arguments do, one after another: numbers by value with ties broken by
// bytes, then other text by bytes, then null. No result is a prefix of another. Never null.
inline constexpr absl::string_view kSortKeyFunction = "#sort_key";

v1::Expr MakeCall(absl::string_view function, std::vector<v1::Expr> arguments);

// The terms of a top-level AND, in order; or else `condition` alone.
std::vector<v1::Expr> SplitConjunction(const v1::Expr& condition);

// The column references in `expr`, from left to right.
std::vector<v1::Expr::Column*> ColumnsOf(v1::Expr& expr);

// `expr` as printable SQL, for plans and messages.
std::string ToSql(const v1::Expr& expr);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_SYNTAX_H_
