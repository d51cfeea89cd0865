// Arithmetic, rounding and the casts to numbers.

#include <optional>

#include "absl/strings/str_cat.h"
#include "core/expr/functions.h"
#include "core/expr/precedence.h"
#include "core/expr/program.h"

namespace tenon {
namespace {

using Operation = bool (*)(const Decimal&, const Decimal&, Decimal&);

template <Operation kOperation, bool kDivides = false>
const Node* BuildOperation(Program& program, const Nodes& operands) {
  return program.Map<Number, Number, Number>(
      Fails::kSometimes, operands, [](const Node& node, const Number& a, const Number& b) {
        Number result;
        if (kDivides && b.coefficient == 0) {
          result = node.Fail<Number>(Problem::kDivisionByZero, 1);
        } else if (!kOperation(a, b, result)) {
          result = node.Fail<Number>(Problem::kOverflow);
        }
        return result;
      });
}

const Node* BuildStep(Program& program, char step, const Nodes& operands) {
  switch (step) {
    case '+':
      return BuildOperation<Add>(program, operands);
    case '-':
      return BuildOperation<Subtract>(program, operands);
    case '*':
      return BuildOperation<Multiply>(program, operands);
    case '/':
      return BuildOperation<Divide, true>(program, operands);
    default:
      return BuildOperation<Remainder, true>(program, operands);
  }
}

const Node* BuildArithmetic(Program& program, absl::string_view name, const Nodes& arguments) {
  if (name == "-" && arguments.size() == 1) {
    return program.Map<Number, Number>(
        Fails::kNever, arguments, [](const Node&, const Number& a) { return Number{Negate(a)}; });
  }
  const Node* result = program.Convert(arguments[0], Type::kNumber);
  for (size_t i = 1; i < arguments.size(); ++i) {
    result = BuildStep(program, ArithmeticStep(name, i), {result, arguments[i]});
  }
  return result;
}

const Node* BuildAbs(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return program.Map<Number, Number>(Fails::kNever, arguments, [](const Node&, const Number& a) {
    return a.coefficient < 0 ? Number{Negate(a)} : a;
  });
}

const Node* BuildRound(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Node* places = arguments.size() > 1 ? arguments[1] : program.Constant(Decimal());
  return program.Map<Number, Number, Number>(
      Fails::kSometimes, {arguments[0], places},
      [](const Node& node, const Number& a, const Number& wanted) {
        const std::optional<int64_t> count = ToClampedInteger(wanted);
        Number result;
        if (!count) {
          result = node.Fail<Number>(Problem::kFraction, 1);
        } else if (*count < -Decimal::kMaxScale || *count > Decimal::kMaxScale) {
          result = node.Fail<Number>(Problem::kOutOfRange, 1);
        } else if (!Round(a, *count, result)) {
          result = node.Fail<Number>(Problem::kOverflow);
        }
        return result;
      });
}

// Unlike arithmetic, a cast takes true as 1 and false as 0.
const Node* CastToNumber(Program& program, const Node* value) {
  if (value->type() != Type::kTruth) return program.Convert(value, Type::kNumber);
  return program.Map<Number, Truth>(Fails::kNever, {value}, [](const Node&, Truth truth) {
    return Number{{truth.value ? 1 : 0, 0}};
  });
}

const Node* CastToDigits(Program& program, const Node* value, int64_t precision, int64_t scale) {
  return program.Map<Number, Number>(
      Fails::kSometimes, {CastToNumber(program, value)}, [=](const Node& node, const Number& a) {
        Number result;
        if (!Round(a, scale, result) || result.magnitude() >= kPowersOfTen[precision]) {
          result = node.Fail<Number>(Problem::kOutOfRange, 0);
        }
        return result;
      });
}

const Node* BuildCastInteger(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return CastToDigits(program, arguments[0], Decimal::kMaxDigits, 0);
}

// -1 unless `node` is a constant whole number.
int64_t ConstantCount(const Node& node) {
  if (node.type() != Type::kNumber || !node.is_constant_value()) return -1;
  return ToClampedInteger(node.values<Number>()[0]).value_or(-1);
}

const Node* BuildCastDecimal(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  if (arguments.size() == 1) return CastToNumber(program, arguments[0]);
  const int64_t precision = ConstantCount(*arguments[1]);
  const int64_t scale = arguments.size() > 2 ? ConstantCount(*arguments[2]) : 0;
  if (precision < 1 || precision > Decimal::kMaxDigits || scale < 0 || scale > precision) {
    return program.Refuse(absl::StrCat("DECIMAL(p, s) needs p from 1 to ", Decimal::kMaxDigits,
                                       " and s from 0 to p"));
  }
  return CastToDigits(program, arguments[0], precision, scale);
}

constexpr Function kFunctions[] = {
    {"+", 1, Function::kAny, BuildArithmetic},
    {"-", 1, Function::kAny, BuildArithmetic},
    {"*", 2, Function::kAny, BuildArithmetic},
    {"/", 2, Function::kAny, BuildArithmetic},
    {"%", 2, Function::kAny, BuildArithmetic},
    {"abs", 1, 1, BuildAbs},
    {"round", 1, 2, BuildRound},
    {"cast integer", 1, 1, BuildCastInteger},
    {"cast decimal", 1, 3, BuildCastDecimal},
};

}  // namespace

absl::Span<const Function> NumberFunctions() { return kFunctions; }

}  // namespace tenon
