#ifndef TENON_CORE_EXPR_PRECEDENCE_H_
#define TENON_CORE_EXPR_PRECEDENCE_H_

#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace tenon {

// From the loosest binding to the tightest.
enum class Precedence : uint8_t {
  kNone,
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kConcatenation,
  kSum,
  kProduct,
  kSign,
  kOperand,
};

// Of a call that is written after its first argument. kNone for any other.
inline Precedence InfixPrecedence(absl::string_view function) {
  if (function.empty()) return Precedence::kNone;
  if (function == "or") return Precedence::kOr;
  if (function == "and") return Precedence::kAnd;
  if (function == "is null") return Precedence::kIs;
  for (const char* comparison : {"=", "<>", "<", "<=", ">", ">=", "in", "between", "like"}) {
    if (function == comparison) return Precedence::kComparison;
  }
  if (function == "||") return Precedence::kConcatenation;
  if (function.find_first_not_of("+-") == absl::string_view::npos) return Precedence::kSum;
  if (function.find_first_not_of("*/%") == absl::string_view::npos) return Precedence::kProduct;
  return Precedence::kNone;
}

inline bool IsArithmetic(absl::string_view function) {
  const Precedence level = InfixPrecedence(function);
  return level == Precedence::kSum || level == Precedence::kProduct;
}

// The operator before argument `index`, from 1, of an arithmetic call.
inline char ArithmeticStep(absl::string_view function, size_t index) {
  return function[function.size() == 1 ? 0 : index - 1];
}

}  // namespace tenon

#endif  // TENON_CORE_EXPR_PRECEDENCE_H_
