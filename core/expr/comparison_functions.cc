// The comparisons, BETWEEN and IN.

#include <array>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/expr/dates.h"
#include "core/expr/decimal_text.h"
#include "core/expr/functions.h"
#include "core/expr/order.h"
#include "core/expr/program.h"

namespace tenon {
namespace {

// The outcomes for which a comparison is true.
struct Relation {
  static Relation Of(absl::string_view symbol) {
    return {absl::StrContains(symbol, '<'), absl::StrContains(symbol, '='),
            absl::StrContains(symbol, '>')};
  }

  Relation Mirrored() const { return {greater, equal, less}; }
  Truth operator()(int order) const {
    // Looked up, because a branch on the data would often be mispredicted.
    return {std::array{less, equal, greater}[int{order >= 0} + int{order > 0}]};
  }

  bool less;
  bool equal;
  bool greater;
};

const Node* CompareTextWithNumber(Program& program, Relation relation, const Nodes& operands) {
  return program.Map<Truth, Cell, Number>(
      Fails::kSometimes, operands, [=](const Node& node, const Cell& text, const Number& number) {
        if (Decimal read; ParseDecimal(text, read)) return relation(Compare(read, number));
        // What is too long for arithmetic still has its place in the order.
        const std::optional<NumberText> long_number = ScanBetweenBlanks(text.view());
        if (!long_number) return node.Fail<Truth>(Problem::kBadNumber, 0);
        std::array<char, kMaxDecimalBytes> printed;
        const size_t size = PrintDecimal(number, printed.data()) - printed.data();
        return relation(CompareNumbers(*long_number, *ScanNumber({printed.data(), size})));
      });
}

const Node* RefuseNonIsoDates(Program& program, const Node* text) {
  return program.Map<Cell, Cell>(
      Fails::kSometimes, {text}, [](const Node& node, const Cell& value) {
        if (Decimal number; ParseShortDecimal(value, number)) return value;
        return LooksLikeNonIsoDate(value.view()) ? node.Fail<Cell>(Problem::kUnorderedDate, 0)
                                                 : value;
      });
}

const Node* CompareTexts(Program& program, Relation relation, const Node* left, const Node* right) {
  if (relation.less == relation.greater) {
    return program.Map<Truth, Cell, Cell>(Fails::kNever, {left, right},
                                          [=](const Node&, const Cell& a, const Cell& b) {
                                            return Truth{(a.view() == b.view()) == relation.equal};
                                          });
  }
  return program.Map<Truth, Cell, Cell>(
      Fails::kNever, {RefuseNonIsoDates(program, left), RefuseNonIsoDates(program, right)},
      [=](const Node&, const Cell& a, const Cell& b) {
        Decimal x;
        Decimal y;
        if (ParseShortDecimal(a, x) && ParseShortDecimal(b, y)) return relation(Compare(x, y));
        return relation(CompareValues(a.view(), b.view()));
      });
}

const Node* BuildRelation(Program& program, Relation relation, const Node* left,
                          const Node* right) {
  if (left->type() == Type::kTruth || right->type() == Type::kTruth) {
    return program.Map<Truth, Truth, Truth>(
        Fails::kNever, {left, right},
        [=](const Node&, Truth a, Truth b) { return relation(int{a.value} - int{b.value}); });
  }
  if (left->type() == Type::kText) {
    return right->type() == Type::kText ? CompareTexts(program, relation, left, right)
                                        : CompareTextWithNumber(program, relation, {left, right});
  }
  if (right->type() == Type::kText) {
    return CompareTextWithNumber(program, relation.Mirrored(), {right, left});
  }
  return program.Map<Truth, Number, Number>(
      Fails::kNever, {left, right},
      [=](const Node&, const Number& a, const Number& b) { return relation(Compare(a, b)); });
}

const Node* BuildComparison(Program& program, absl::string_view name, const Nodes& arguments) {
  return BuildRelation(program, Relation::Of(name), arguments[0], arguments[1]);
}

const Node* BuildBetween(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  return BuildAnd(program, {BuildComparison(program, ">=", {arguments[0], arguments[1]}),
                            BuildComparison(program, "<=", {arguments[0], arguments[2]})});
}

using KeySet = absl::flat_hash_set<std::string>;

// Bytes that are the same for numbers of the same value, if `text` is a number.
std::optional<absl::string_view> NumberKey(const Cell& text, Arena& scratch) {
  const std::optional<NumberText> number = ScanBetweenBlanks(text.view());
  if (!number) return std::nullopt;
  char* key = scratch.Reserve(MaxSortKeyBytes(text.size));
  return absl::string_view(key, WriteNumberKey(*number, key) - key);
}

// The OR of an equality for each candidate, but with the constants looked up in sets.
const Node* BuildIn(Program& program, absl::string_view /*name*/, const Nodes& arguments) {
  const Node* subject = arguments[0];
  KeySet texts;
  KeySet numbers;
  Nodes terms;
  Arena scratch;
  for (const Node* candidate : absl::MakeConstSpan(arguments).subspan(1)) {
    if (candidate->is_constant_value() && subject->type() != Type::kTruth &&
        candidate->type() != Type::kTruth) {
      const Cell text = program.Convert(candidate, Type::kText)->values<Cell>()[0];
      if (subject->type() == Type::kText && candidate->type() == Type::kText) {
        texts.emplace(text.view());
        continue;
      }
      if (const std::optional<absl::string_view> key = NumberKey(text, scratch)) {
        numbers.emplace(*key);
        continue;
      }
    }
    terms.push_back(BuildEquals(program, subject, candidate));
  }
  if (!texts.empty()) {
    terms.push_back(program.Map<Truth, Cell>(
        Fails::kNever, {subject}, [texts = std::move(texts)](const Node&, const Cell& text) {
          return Truth{texts.contains(text.view())};
        }));
  }
  if (!numbers.empty()) {
    terms.push_back(program.Map<Truth, Cell>(
        Fails::kSometimes, {subject},
        [numbers = std::move(numbers)](BufferedNode<Truth>& node, const Cell& text) {
          const std::optional<absl::string_view> key = NumberKey(text, node.arena());
          return key ? Truth{numbers.contains(*key)} : node.Fail<Truth>(Problem::kBadNumber, 0);
        }));
  }
  return BuildOr(program, terms);
}

constexpr Function kFunctions[] = {
    {"=", 2, 2, BuildComparison},    {"<>", 2, 2, BuildComparison},
    {"<", 2, 2, BuildComparison},    {"<=", 2, 2, BuildComparison},
    {">", 2, 2, BuildComparison},    {">=", 2, 2, BuildComparison},
    {"between", 3, 3, BuildBetween}, {"in", 2, Function::kAny, BuildIn},
};

}  // namespace

const Node* BuildEquals(Program& program, const Node* left, const Node* right) {
  return BuildRelation(program, Relation::Of("="), left, right);
}

absl::Span<const Function> ComparisonFunctions() { return kFunctions; }

}  // namespace tenon
