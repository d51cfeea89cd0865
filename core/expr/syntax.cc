#include "core/expr/syntax.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/text.h"
#include "core/expr/functions.h"
#include "core/expr/lexer.h"
#include "core/expr/precedence.h"

namespace tenon {
namespace {

using Call = v1::Expr::Call;

std::string Enquote(absl::string_view text, absl::string_view quote) {
  return absl::StrCat(
      quote, Printable(absl::StrReplaceAll(text, {{quote, absl::StrCat(quote, quote)}})), quote);
}

std::string NameSql(const std::string& name) {
  const absl::StatusOr<TokenCursor> tokens = TokenCursor::Open(name);
  const bool plain = tokens.ok() && tokens->Peek().kind == Token::Kind::kWord &&
                     tokens->Peek().value == name && !IsReservedWord(name);
  return plain ? name : Enquote(name, "\"");
}

struct Sql {
  // The text as the operand of an operator at `outer`.
  std::string Inside(Precedence outer) const {
    return level > outer ? text : absl::StrCat("(", text, ")");
  }

  std::string text;
  Precedence level = Precedence::kOperand;
};

Sql Render(const v1::Expr& expr);

std::string ListSql(const Call& call, int first) {
  std::string text = "(";
  for (int i = first; i < call.arguments_size(); ++i) {
    absl::StrAppend(&text, i == first ? "" : ", ", ToSql(call.arguments(i)));
  }
  return text + ")";
}

std::string CaseSql(const Call& call) {
  std::string text = "CASE";
  int next = 0;
  const auto append = [&](absl::string_view keyword) {
    absl::StrAppend(&text, keyword, ToSql(call.arguments(next++)));
  };
  if (call.function() == "case of") append(" ");
  while (next + 1 < call.arguments_size()) {
    append(" WHEN ");
    append(" THEN ");
  }
  if (next < call.arguments_size()) append(" ELSE ");
  return text + " END";
}

// What stands before argument `index`, from 1, of an infix call.
std::string SeparatorSql(const std::string& function, Precedence level, int index) {
  if (level == Precedence::kSum || level == Precedence::kProduct) {
    return {ArithmeticStep(function, index)};
  }
  if (index == 2 && function == "between") return "AND";
  if (index == 2 && function == "like") return "ESCAPE";
  return absl::AsciiStrToUpper(function);
}

Sql RenderInfix(const Call& call, bool negated) {
  const Precedence level = InfixPrecedence(call.function());
  const absl::string_view negation = negated ? " NOT" : "";
  std::string text = Render(call.arguments(0)).Inside(level);
  if (level == Precedence::kIs) return {absl::StrCat(text, " IS", negation, " NULL"), level};
  absl::StrAppend(&text, negation);
  if (call.function() == "in") return {absl::StrCat(text, " IN ", ListSql(call, 1)), level};
  for (int i = 1; i < call.arguments_size(); ++i) {
    absl::StrAppend(&text, " ", SeparatorSql(call.function(), level, i), " ",
                    Render(call.arguments(i)).Inside(level));
  }
  return {text, level};
}

bool IsWellFormed(const Call& call) {
  return CheckCall(call.function(), call.arguments_size()).ok();
}

Sql RenderNot(const v1::Expr& operand) {
  for (const char* function : {"is null", "in", "between", "like"}) {
    if (operand.call().function() == function && IsWellFormed(operand.call())) {
      return RenderInfix(operand.call(), /*negated=*/true);
    }
  }
  return {"NOT " + Render(operand).Inside(Precedence::kAnd), Precedence::kNot};
}

Sql RenderCall(const Call& call) {
  absl::string_view function = call.function();
  if (IsWellFormed(call)) {
    const v1::Expr& first = call.arguments(0);
    if (function == "not") return RenderNot(first);
    if (absl::StartsWith(function, "case")) return {CaseSql(call)};
    if (absl::ConsumePrefix(&function, "cast ")) {
      return {absl::StrCat("CAST(", ToSql(first), " AS ", absl::AsciiStrToUpper(function),
                           call.arguments_size() > 1 ? ListSql(call, 1) : "", ")")};
    }
    if (IsArithmetic(function) && call.arguments_size() == 1) {
      return {absl::StrCat(function, Render(first).Inside(Precedence::kSign)), Precedence::kSign};
    }
    if (InfixPrecedence(function) != Precedence::kNone) return RenderInfix(call, /*negated=*/false);
  }
  return {Printable(function) + ListSql(call, 0)};
}

Sql Render(const v1::Expr& expr) {
  switch (expr.kind_case()) {
    case v1::Expr::kColumn: {
      const std::string& qualifier = expr.column().qualifier();
      return {(qualifier.empty() ? "" : NameSql(qualifier) + ".") + NameSql(expr.column().name())};
    }
    case v1::Expr::kText:
      return {Enquote(expr.text(), "'")};
    case v1::Expr::kNumber:
      return {Printable(expr.number()),
              absl::StartsWith(expr.number(), "-") ? Precedence::kSign : Precedence::kOperand};
    case v1::Expr::kTruth:
      return {expr.truth() ? "TRUE" : "FALSE"};
    case v1::Expr::kNull:
      return {"NULL"};
    case v1::Expr::kCall:
      return RenderCall(expr.call());
    default:
      return {"?"};
  }
}

void AppendTerms(const v1::Expr& condition, std::vector<v1::Expr>& terms) {
  if (condition.call().function() != "and" || condition.call().arguments().empty()) {
    terms.push_back(condition);
    return;
  }
  for (const v1::Expr& term : condition.call().arguments()) AppendTerms(term, terms);
}

void AppendColumns(v1::Expr& expr, std::vector<v1::Expr::Column*>& columns) {
  if (expr.has_column()) columns.push_back(expr.mutable_column());
  if (!expr.has_call()) return;
  for (v1::Expr& argument : *expr.mutable_call()->mutable_arguments()) {
    AppendColumns(argument, columns);
  }
}

}  // namespace

v1::Expr MakeCall(absl::string_view function, std::vector<v1::Expr> arguments) {
  v1::Expr expr;
  Call& call = *expr.mutable_call();
  call.set_function(std::string(function));
  for (v1::Expr& argument : arguments) *call.add_arguments() = std::move(argument);
  return expr;
}

std::vector<v1::Expr> SplitConjunction(const v1::Expr& condition) {
  std::vector<v1::Expr> terms;
  AppendTerms(condition, terms);
  return terms;
}

std::vector<v1::Expr::Column*> ColumnsOf(v1::Expr& expr) {
  std::vector<v1::Expr::Column*> columns;
  AppendColumns(expr, columns);
  return columns;
}

std::string ToSql(const v1::Expr& expr) { return Render(expr).text; }

}  // namespace tenon
