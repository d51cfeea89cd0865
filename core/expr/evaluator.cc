#include "core/expr/evaluator.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/expr/decimal_text.h"
#include "core/expr/functions.h"
#include "core/expr/parser.h"
#include "core/expr/program.h"
#include "core/expr/row_errors.h"
#include "core/expr/syntax.h"

namespace tenon {
namespace {

// The planner wraps what the parser made in calls of its own.
constexpr int kMaxBoundDepth = 2 * kMaxExpressionDepth;

bool IsWithinDepth(const v1::Expr& expr, int depth) {
  const auto& arguments = expr.call().arguments();
  return depth > 0 &&
         std::all_of(arguments.begin(), arguments.end(),
                     [&](const v1::Expr& argument) { return IsWithinDepth(argument, depth - 1); });
}

// Comes first, because copying and printing an expression recurse too.
absl::Status CheckDepth(const v1::Expr& expr) {
  if (IsWithinDepth(expr, kMaxBoundDepth)) return absl::OkStatus();
  return absl::InvalidArgumentError("the expression is nested too deeply");
}

const Node* Compile(const v1::Expr& expr, Program& program) {
  Nodes arguments;
  for (const v1::Expr& argument : expr.call().arguments()) {
    arguments.push_back(Compile(argument, program));
  }
  program.set_source(expr);
  switch (expr.kind_case()) {
    case v1::Expr::kColumn:
      return program.Column(expr.column().slot());
    case v1::Expr::kText:
      return program.Constant(expr.text());
    case v1::Expr::kNumber:
      if (Decimal number; ParseDecimal(expr.number(), number)) return program.Constant(number);
      return program.Refuse(absl::StrCat("not a number of up to ", Decimal::kMaxDigits, " digits"));
    case v1::Expr::kTruth:
      return program.Constant(Truth{expr.truth()});
    case v1::Expr::kNull:
      return program.Null();
    case v1::Expr::kCall: {
      const std::string& name = expr.call().function();
      const absl::Status valid = CheckCall(name, arguments.size());
      if (!valid.ok()) return program.Refuse(valid.message());
      return FindFunction(name)->build(program, name, arguments);
    }
    default:
      return program.Refuse("an expression is empty");
  }
}

}  // namespace

struct Evaluator::Impl {
  // What the program's nodes point into: the expression, or the terms of the condition.
  std::vector<v1::Expr> sources;
  Program program;
  const Node* root = nullptr;
  // A constant result, once for each row.
  std::vector<Cell> repeated;
};

absl::StatusOr<Evaluator> Evaluator::ForValues(const v1::Expr& expr) {
  TENON_RETURN_IF_ERROR(CheckDepth(expr));
  auto impl = std::make_unique<Impl>();
  const Node* value = Compile(impl->sources.emplace_back(expr), impl->program);
  impl->root = impl->program.Convert(value, Type::kText);
  TENON_RETURN_IF_ERROR(impl->program.status());
  return Evaluator(std::move(impl));
}

absl::StatusOr<Evaluator> Evaluator::ForCondition(const v1::Expr& expr) {
  TENON_RETURN_IF_ERROR(CheckDepth(expr));
  auto impl = std::make_unique<Impl>();
  // A null term drops its row before another can fail, as it would if the planner ran it earlier.
  impl->sources = SplitConjunction(expr);
  Nodes terms;
  for (const v1::Expr& term : impl->sources) terms.push_back(Compile(term, impl->program));
  impl->root = BuildFilter(impl->program, terms);
  TENON_RETURN_IF_ERROR(impl->program.status());
  return Evaluator(std::move(impl));
}

Evaluator::Evaluator(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator& Evaluator::operator=(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

bool Evaluator::can_fail() const { return impl_->root->can_fail(); }

absl::StatusOr<const Cell*> Evaluator::Evaluate(const Batch& batch) {
  const Node& root = *impl_->root;
  TENON_CHECK(root.type() == Type::kText);
  impl_->program.Run(batch);
  const Values<Cell> cells = root.values<Cell>();
  if (!root.inputs().empty()) {
    for (uint32_t row = 0; row < batch.rows; ++row) {
      if (cells[row].null > kNull)
        return DescribeRowError(impl_->program, batch, row, cells[row].null);
    }
  }
  if (!root.constant()) return cells.data;
  if (impl_->repeated.size() < batch.rows) impl_->repeated.resize(batch.rows, cells[0]);
  return impl_->repeated.data();
}

absl::Status Evaluator::Select(const Batch& batch, OnError on_error, std::vector<uint32_t>& rows) {
  TENON_CHECK(impl_->root->type() == Type::kTruth);
  impl_->program.Run(batch);
  const Values<Truth> truths = impl_->root->values<Truth>();
  rows.resize(batch.rows);
  size_t count = 0;
  for (uint32_t row = 0; row < batch.rows; ++row) {
    const Truth truth = truths[row];
    const bool failed = truth.null > kNull;
    if (failed && on_error == OnError::kFail) {
      rows.clear();
      return DescribeRowError(impl_->program, batch, row, truth.null);
    }
    rows[count] = row;
    count +=
        static_cast<size_t>(failed) | (static_cast<size_t>(truth.null == kPresent) & truth.value);
  }
  rows.resize(count);
  return absl::OkStatus();
}

}  // namespace tenon
