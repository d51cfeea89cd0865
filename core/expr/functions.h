#ifndef TENON_CORE_EXPR_FUNCTIONS_H_
#define TENON_CORE_EXPR_FUNCTIONS_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/expr/node.h"

namespace tenon {

class Program;

// What a call may name: a function, or an operator as syntax.h spells it.
struct Function {
  static constexpr size_t kAny = SIZE_MAX;

  absl::Status CheckArgumentCount(size_t count) const;

  absl::string_view name;
  size_t min_arguments;
  size_t max_arguments;
  // Adds the nodes of a call that passed CheckCall, and returns the one with its value.
  const Node* (*build)(Program& program, absl::string_view name, const Nodes& arguments);
};

// Null if there is none.
const Function* FindFunction(absl::string_view name);

// InvalidArgument unless there is such a function and it takes that many arguments.
absl::Status CheckCall(absl::string_view name, size_t argument_count);

// The names that SQL can call, for a message.
std::string ListFunctions();

// Each family is in a file of its own.
absl::Span<const Function> ComparisonFunctions();
absl::Span<const Function> DateFunctions();
absl::Span<const Function> JoiningFunctions();
absl::Span<const Function> LogicFunctions();
absl::Span<const Function> NumberFunctions();
absl::Span<const Function> TextFunctions();

// The parts from which one family builds on another's.
const Node* BuildAnd(Program& program, const Nodes& terms);
const Node* BuildOr(Program& program, const Nodes& terms);
// Like AND, but false as soon as a term is null, as a row filter may be.
const Node* BuildFilter(Program& program, const Nodes& terms);
const Node* BuildEquals(Program& program, const Node* left, const Node* right);

}  // namespace tenon

#endif  // TENON_CORE_EXPR_FUNCTIONS_H_
