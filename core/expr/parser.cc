#include "core/expr/parser.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/expr/functions.h"
#include "core/expr/precedence.h"
#include "core/expr/syntax.h"

namespace tenon {
namespace {

// Parentheses add nothing to the tree, but must not use up the stack.
constexpr int kMaxRecursion = 3 * kMaxExpressionDepth;

constexpr std::array<std::pair<const char*, const char*>, 9> kCasts = {{
    {"text", "cast text"},
    {"varchar", "cast text"},
    {"int", "cast integer"},
    {"integer", "cast integer"},
    {"bigint", "cast integer"},
    {"decimal", "cast decimal"},
    {"numeric", "cast decimal"},
    {"boolean", "cast boolean"},
    {"date", "cast date"},
}};

struct Tree {
  v1::Expr expr;
  int depth = 1;
};

// The call that `token` stands for, if it is an operator.
std::string OperatorName(const Token& token) {
  if (token.Is("!=")) return "<>";
  if (token.Is("==")) return "=";
  if (token.Is("is")) return "is null";
  if (token.kind != Token::Kind::kWord && token.kind != Token::Kind::kSymbol) return "";
  return absl::AsciiStrToLower(token.value);
}

class Parser {
 public:
  explicit Parser(TokenCursor& tokens) : tokens_(tokens) {}

  // An expression whose operators all bind more tightly than `floor`.
  absl::StatusOr<Tree> Parse(Precedence floor = Precedence::kNone) {
    const absl::Cleanup leave = [this] { --recursion_; };
    if (++recursion_ > kMaxRecursion) return TooDeep(tokens_.Peek());
    TENON_ASSIGN_OR_RETURN(Tree tree, ParsePrefix());
    for (Precedence level = NextLevel(); level > floor; level = NextLevel()) {
      TENON_ASSIGN_OR_RETURN(tree, level == Precedence::kIs || level == Precedence::kComparison
                                       ? ParsePredicate(std::move(tree))
                                       : ParseChain(std::move(tree), level));
    }
    return tree;
  }

 private:
  // Of the operator that comes next, after an operand.
  Precedence NextLevel() const {
    if (!tokens_.Peek().Is("not")) return InfixPrecedence(OperatorName(tokens_.Peek()));
    const Token& negated = tokens_.Peek(1);
    return negated.Is("in") || negated.Is("like") || negated.Is("between") ? Precedence::kComparison
                                                                           : Precedence::kNone;
  }

  absl::Status TooDeep(const Token& at) const {
    return tokens_.ErrorAt(
        at, absl::StrCat("the expression is nested more than ", kMaxExpressionDepth, " deep"));
  }

  absl::StatusOr<Tree> Call(const Token& at, absl::string_view function,
                            std::vector<Tree> arguments) const {
    Tree tree = {MakeCall(function, {})};
    for (Tree& argument : arguments) {
      tree.depth = std::max(tree.depth, argument.depth + 1);
      *tree.expr.mutable_call()->add_arguments() = std::move(argument.expr);
    }
    if (tree.depth > kMaxExpressionDepth) return TooDeep(at);
    return tree;
  }

  static std::vector<Tree> ListOf(Tree first) {
    std::vector<Tree> list;
    list.push_back(std::move(first));
    return list;
  }

  absl::Status ParseInto(std::vector<Tree>& list, Precedence floor = Precedence::kNone) {
    TENON_ASSIGN_OR_RETURN(list.emplace_back(), Parse(floor));
    return absl::OkStatus();
  }

  // "a, b, c)".
  absl::Status ParseRestOfList(std::vector<Tree>& list) {
    do {
      TENON_RETURN_IF_ERROR(ParseInto(list));
    } while (tokens_.TakeIf(","));
    return tokens_.Expect(")");
  }

  absl::StatusOr<Tree> ParseChain(Tree first, Precedence level) {
    const Token& at = tokens_.Peek();
    const std::string first_operator = OperatorName(at);
    std::vector<Tree> operands = ListOf(std::move(first));
    std::string steps;
    bool mixed = false;
    while (NextLevel() == level) {
      const std::string step = OperatorName(tokens_.Take());
      mixed = mixed || step != first_operator;
      steps += step;
      TENON_RETURN_IF_ERROR(ParseInto(operands, level));
    }
    return Call(at, mixed ? steps : first_operator, std::move(operands));
  }

  absl::StatusOr<Tree> ParsePredicate(Tree subject) {
    bool negated = tokens_.TakeIf("not");
    const Token& at = tokens_.Take();
    std::vector<Tree> operands = ListOf(std::move(subject));
    if (at.Is("is")) {
      negated = tokens_.TakeIf("not");
      TENON_RETURN_IF_ERROR(tokens_.Expect("null"));
    } else if (at.Is("in")) {
      TENON_RETURN_IF_ERROR(tokens_.Expect("("));
      TENON_RETURN_IF_ERROR(ParseRestOfList(operands));
    } else {
      TENON_RETURN_IF_ERROR(ParseInto(operands, Precedence::kComparison));
      if (at.Is("between")) TENON_RETURN_IF_ERROR(tokens_.Expect("and"));
      if (at.Is("between") || (at.Is("like") && tokens_.TakeIf("escape"))) {
        TENON_RETURN_IF_ERROR(ParseInto(operands, Precedence::kComparison));
      }
      if (NextLevel() == Precedence::kComparison) {
        return tokens_.ErrorAt(tokens_.Peek(), "comparisons cannot be chained",
                               "Join them with AND, or use BETWEEN.");
      }
    }
    TENON_ASSIGN_OR_RETURN(Tree tree, Call(at, OperatorName(at), std::move(operands)));
    if (negated) return Call(at, "not", ListOf(std::move(tree)));
    return tree;
  }

  absl::StatusOr<Tree> ParsePrefix() {
    const Token& at = tokens_.Peek();
    if (tokens_.TakeIf("not") || tokens_.TakeIf("-") || tokens_.TakeIf("+")) {
      TENON_ASSIGN_OR_RETURN(Tree operand,
                             Parse(at.Is("not") ? Precedence::kNot : Precedence::kSign));
      return Call(at, OperatorName(at), ListOf(std::move(operand)));
    }
    if (tokens_.TakeIf("(")) {
      TENON_ASSIGN_OR_RETURN(Tree inner, Parse());
      TENON_RETURN_IF_ERROR(tokens_.Expect(")"));
      return inner;
    }
    if (at.Is("case")) return ParseCase();
    if (at.Is("date") && tokens_.Peek(1).kind == Token::Kind::kText) {
      tokens_.Take();
      TENON_ASSIGN_OR_RETURN(Tree text, ParseLeaf());
      return Call(at, "cast date", ListOf(std::move(text)));
    }
    if (at.kind == Token::Kind::kWord && !IsReservedWord(at.value) && tokens_.Peek(1).Is("(")) {
      tokens_.Take();
      tokens_.Take();
      return at.Is("cast") ? ParseRestOfCast(at) : ParseRestOfFunction(at);
    }
    return ParseLeaf();
  }

  absl::StatusOr<Tree> ParseLeaf() {
    const Token& at = tokens_.Peek();
    Tree leaf;
    if (at.kind == Token::Kind::kText) {
      leaf.expr.set_text(at.value);
    } else if (at.kind == Token::Kind::kNumber) {
      leaf.expr.set_number(at.value);
    } else if (at.Is("true") || at.Is("false")) {
      leaf.expr.set_truth(at.Is("true"));
    } else if (at.Is("null")) {
      leaf.expr.mutable_null();
    } else if (at.kind == Token::Kind::kWord && IsReservedWord(at.value)) {
      return tokens_.Unexpected("a value", "If that is a column, write it in double quotes.");
    } else if (!at.is_name()) {
      return tokens_.Unexpected("a value");
    } else {
      if (tokens_.Peek(1).Is(".")) {
        leaf.expr.mutable_column()->set_qualifier(tokens_.Take().value);
        tokens_.Take();
        if (!tokens_.Peek().is_name()) return tokens_.Unexpected("a column name");
      }
      leaf.expr.mutable_column()->set_name(tokens_.Peek().value);
    }
    tokens_.Take();
    return leaf;
  }

  absl::StatusOr<Tree> ParseCase() {
    const Token& at = tokens_.Take();
    std::vector<Tree> parts;
    const bool has_subject = !tokens_.Peek().Is("when");
    if (has_subject) TENON_RETURN_IF_ERROR(ParseInto(parts));
    do {
      for (const char* keyword : {"when", "then"}) {
        TENON_RETURN_IF_ERROR(tokens_.Expect(keyword));
        TENON_RETURN_IF_ERROR(ParseInto(parts));
      }
    } while (tokens_.Peek().Is("when"));
    if (tokens_.TakeIf("else")) TENON_RETURN_IF_ERROR(ParseInto(parts));
    TENON_RETURN_IF_ERROR(tokens_.Expect("end"));
    return Call(at, has_subject ? "case of" : "case", std::move(parts));
  }

  absl::StatusOr<Tree> ParseRestOfCast(const Token& at) {
    std::vector<Tree> arguments;
    TENON_RETURN_IF_ERROR(ParseInto(arguments));
    TENON_RETURN_IF_ERROR(tokens_.Expect("as"));
    if (tokens_.Peek().kind != Token::Kind::kWord) return tokens_.Unexpected("a type");
    const Token& type = tokens_.Take();
    const auto* cast = std::find_if(kCasts.begin(), kCasts.end(),
                                    [&type](const auto& known) { return type.Is(known.first); });
    if (cast == kCasts.end()) {
      return tokens_.ErrorAt(type, absl::StrCat("cannot cast to ", Excerpt(type.value)),
                             "The types are TEXT, INTEGER, DECIMAL(p, s), BOOLEAN and DATE.");
    }
    if ((type.Is("decimal") || type.Is("numeric")) && tokens_.TakeIf("(")) {
      do {
        if (tokens_.Peek().kind != Token::Kind::kNumber) return tokens_.Unexpected("a number");
        arguments.emplace_back().expr.set_number(tokens_.Take().value);
      } while (arguments.size() < 3 && tokens_.TakeIf(","));
      TENON_RETURN_IF_ERROR(tokens_.Expect(")"));
    }
    TENON_RETURN_IF_ERROR(tokens_.Expect(")"));
    return Call(at, cast->second, std::move(arguments));
  }

  absl::StatusOr<Tree> ParseRestOfFunction(const Token& at) {
    const std::string name = absl::AsciiStrToLower(at.value);
    const Function* function = FindFunction(name);
    if (function == nullptr) {
      return tokens_.ErrorAt(at, absl::StrCat("unknown function ", Excerpt(at.value), "()"),
                             absl::StrCat("The functions are ", ListFunctions(), "."));
    }
    std::vector<Tree> arguments;
    if (!tokens_.TakeIf(")")) TENON_RETURN_IF_ERROR(ParseRestOfList(arguments));
    if (const absl::Status fits = function->CheckArgumentCount(arguments.size()); !fits.ok()) {
      return tokens_.ErrorAt(at, fits.message());
    }
    return Call(at, name, std::move(arguments));
  }

  TokenCursor& tokens_;
  int recursion_ = 0;
};

absl::Status ExpectEnd(const TokenCursor& tokens, absl::string_view wanted) {
  if (tokens.Peek().kind == Token::Kind::kEnd) return absl::OkStatus();
  return tokens.Unexpected(
      wanted, tokens.Peek().is_name() ? "Write a name that holds spaces in double quotes." : "");
}

}  // namespace

absl::StatusOr<v1::Expr> ParseExpression(TokenCursor& tokens) {
  TENON_ASSIGN_OR_RETURN(Tree tree, Parser(tokens).Parse());
  return std::move(tree.expr);
}

absl::StatusOr<SelectItem> ParseSelectItem(TokenCursor& tokens) {
  SelectItem item;
  const Token& first = tokens.Peek();
  if (first.is_name() && tokens.Peek(1).Is(".") && tokens.Peek(2).Is("*")) {
    tokens.Take();
    tokens.Take();
  }
  if (tokens.TakeIf("*")) {
    item.star = first.is_name() ? first.value : "";
    return item;
  }
  TENON_ASSIGN_OR_RETURN(item.expr, ParseExpression(tokens));
  item.text = std::string(tokens.TextFrom(first));
  if (tokens.TakeIf("as")) {
    if (!tokens.Peek().is_name()) return tokens.Unexpected("a name");
    item.alias = tokens.Take().value;
  }
  return item;
}

absl::StatusOr<v1::Expr> ParseExpression(absl::string_view sql) {
  TENON_ASSIGN_OR_RETURN(TokenCursor tokens, TokenCursor::Open(sql));
  TENON_ASSIGN_OR_RETURN(v1::Expr expr, ParseExpression(tokens));
  TENON_RETURN_IF_ERROR(ExpectEnd(tokens, "an operator"));
  return expr;
}

absl::StatusOr<std::vector<SelectItem>> ParseSelectList(absl::string_view sql) {
  TENON_ASSIGN_OR_RETURN(TokenCursor tokens, TokenCursor::Open(sql));
  std::vector<SelectItem> items;
  do {
    TENON_ASSIGN_OR_RETURN(items.emplace_back(), ParseSelectItem(tokens));
  } while (tokens.TakeIf(","));
  const bool can_name = !items.back().star && !items.back().alias;
  TENON_RETURN_IF_ERROR(ExpectEnd(tokens, can_name ? "a comma or AS" : "a comma"));
  return items;
}

}  // namespace tenon
