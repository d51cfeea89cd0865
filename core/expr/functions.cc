#include "core/expr/functions.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"
#include "core/expr/lexer.h"
#include "core/expr/precedence.h"

namespace tenon {
namespace {

auto Families() {
  return std::array{ComparisonFunctions(), DateFunctions(),   JoiningFunctions(),
                    LogicFunctions(),      NumberFunctions(), TextFunctions()};
}

}  // namespace

absl::Status Function::CheckArgumentCount(size_t count) const {
  if (count >= min_arguments && count <= max_arguments) return absl::OkStatus();
  std::string wanted =
      FormatCount(max_arguments == kAny ? min_arguments : max_arguments, "argument");
  if (max_arguments == kAny) {
    wanted = "at least " + wanted;
  } else if (min_arguments < max_arguments) {
    wanted =
        absl::StrCat(min_arguments, min_arguments + 1 == max_arguments ? " or " : " to ", wanted);
  }
  return absl::InvalidArgumentError(absl::StrCat(name, "() takes ", wanted, ", not ", count));
}

const Function* FindFunction(absl::string_view name) {
  if (IsArithmetic(name)) name = name.substr(0, 1);
  for (const absl::Span<const Function> family : Families()) {
    for (const Function& function : family) {
      if (function.name == name) return &function;
    }
  }
  return nullptr;
}

absl::Status CheckCall(absl::string_view name, size_t argument_count) {
  const Function* found = FindFunction(name);
  if (found == nullptr) return absl::InvalidArgumentError("unknown function " + Quoted(name));
  Function function = *found;
  // A mixed chain has an operator for each step.
  if (name != function.name) function.min_arguments = function.max_arguments = name.size() + 1;
  return function.CheckArgumentCount(argument_count);
}

std::string ListFunctions() {
  std::vector<absl::string_view> names;
  for (const absl::Span<const Function> family : Families()) {
    for (const Function& function : family) {
      if (absl::ascii_isalpha(function.name.front()) && !absl::StrContains(function.name, ' ') &&
          !IsReservedWord(function.name)) {
        names.push_back(function.name);
      }
    }
  }
  std::sort(names.begin(), names.end());
  return absl::StrJoin(names, ", ");
}

}  // namespace tenon
