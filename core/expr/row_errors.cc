#include "core/expr/row_errors.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "core/base/text.h"
#include "core/expr/decimal_text.h"
#include "core/expr/number_text.h"
#include "core/expr/syntax.h"
#include "core/row/origin.h"

namespace tenon {
namespace {

constexpr size_t kMaxColumnsShown = 4;

struct Wording {
  std::string fault;
  std::string remedy;
};

Wording BadNumberWording(absl::string_view text) {
  const absl::string_view word = absl::StripAsciiWhitespace(text);
  if (ScanNumber(word)) {
    return {"overflow", absl::StrCat("Arithmetic takes numbers of up to ", Decimal::kMaxDigits,
                                     " digits. Longer ones can only be compared and sorted.")};
  }
  Wording wording = {"not a number", "Step around such values with CASE or nullif()."};
  for (const char* null : {"NA", "N/A", "#N/A", "NULL", "\\N", "NaN", "None", "nil", "-", "?"}) {
    if (absl::EqualsIgnoreCase(word, null)) {
      wording.remedy = absl::StrCat("If it means no value, pass --null '", Printable(text), "'.");
    }
  }
  if (absl::StrContains(word, ',') &&
      ScanNumber(absl::StrReplaceAll(word, {{",", ""}, {".", ""}}))) {
    wording.remedy =
        "If the comma is the decimal mark, write replace(x, ',', '.'). If it groups digits, drop "
        "it "
        "with replace().";
  }
  return wording;
}

Wording WordingOf(Problem problem, absl::string_view value) {
  constexpr const char* kUseDate = "Read it with date(), as in date(day, '%d/%m/%Y').";
  switch (problem) {
    case Problem::kBadNumber:
      return BadNumberWording(value);
    case Problem::kBadTruth:
      return {"neither true nor false", "Compare it with something, as in status = 'open'."};
    case Problem::kBadDate:
      return {"not a date in the given format",
              "The format must cover the whole value, and the day must exist."};
    case Problem::kBadIsoDate:
      return {"not a valid ISO date", kUseDate};
    case Problem::kBadDateFormat:
      return {"unknown directive in a date format", "Write a percent sign as %%."};
    case Problem::kBadPattern:
      return {"the LIKE pattern ends in its escape character", "Double it to match it."};
    case Problem::kUnorderedDate:
      return {"cannot order a date that is not in ISO form", kUseDate};
    case Problem::kDivisionByZero:
      return {"division by zero", "Divide by nullif(x, 0) to get null for such rows."};
    case Problem::kOverflow:
      return {"overflow", absl::StrCat("A result may have ", Decimal::kMaxDigits,
                                       " digits. round() the operands to fewer places.")};
    case Problem::kOutOfRange:
      return {"out of range", "Step around such values with CASE."};
    case Problem::kFraction:
      return {"not a whole number", "round() it first."};
    case Problem::kTooLong:
      break;
  }
  return {absl::StrCat("more than ", FormatBytes(kMaxTextBytes), " of text"),
          "Shorten the values with substr()."};
}

std::string ValueText(const Node& node, uint32_t row) {
  if (node.type() == Type::kText) return std::string(node.values<Cell>()[row].view());
  if (node.type() == Type::kNumber) return ToString(node.values<Number>()[row]);
  return node.values<Truth>()[row].value ? "true" : "false";
}

std::string NameAndValue(const Node& node, uint32_t row) {
  return absl::StrCat(Excerpt(ToSql(node.source())), " is ",
                      node.state(row) == kNull ? "null" : Quoted(ValueText(node, row)));
}

// The columns that `top` is made from, each once, from left to right.
Nodes ColumnsUnder(const Node& top) {
  Nodes columns;
  absl::flat_hash_set<const Node*> seen;
  absl::flat_hash_set<uint32_t> slots;
  for (Nodes pending = {&top}; !pending.empty();) {
    const Node* node = pending.back();
    pending.pop_back();
    if (node->constant() || !seen.insert(node).second) continue;
    if (node->inputs().empty() && slots.insert(node->source().column().slot()).second) {
      columns.push_back(node);
    }
    pending.insert(pending.end(), node->inputs().rbegin(), node->inputs().rend());
  }
  return columns;
}

std::optional<Origin> OriginOfColumn(const Node& node, const Batch& batch, uint32_t row) {
  const v1::Expr::Column& column = node.source().column();
  if (!column.has_origin_slot()) return std::nullopt;
  const Cell& origin = batch.slots[column.origin_slot()][row];
  if (origin.size != Origin::kBytes) return std::nullopt;
  return Origin::Load(origin.data);
}

}  // namespace

absl::Status DescribeRowError(const Program& program, const Batch& batch, uint32_t row,
                              uint32_t state) {
  const Error error = Error::Unpack(state);
  const Node& failed = program.node(error.node);
  const bool has_culprit = error.input != Error::kAllInputs;
  const Node* culprit = has_culprit ? failed.inputs()[error.input] : &failed;
  Nodes columns = ColumnsUnder(*culprit);
  // A constant divisor, say, is not the row's fault, but the other operands still locate the row.
  if (columns.empty()) columns = ColumnsUnder(failed);
  const bool is_column = culprit->source().has_column();
  if (is_column) culprit = columns.front();
  // A long chain fails at its latest step.
  if (!has_culprit && columns.size() > kMaxColumnsShown) {
    columns.erase(columns.begin(), columns.end() - kMaxColumnsShown);
  }
  const std::string value = has_culprit ? ValueText(*culprit, row) : "";
  // The likeliest source comes first: a column with that very value, or else with any.
  std::stable_partition(columns.begin(), columns.end(),
                        [&](const Node* column) { return column->state(row) == kPresent; });
  std::stable_partition(columns.begin(), columns.end(), [&](const Node* column) {
    return column->state(row) == kPresent && column->values<Cell>()[row].view() == value;
  });
  columns.resize(std::min(columns.size(), kMaxColumnsShown));

  const Wording wording = WordingOf(error.problem, value);
  const bool is_literal = !is_column && !culprit->source().has_call();
  std::string message = absl::StrCat(
      wording.fault, ": ",
      has_culprit && !is_literal ? NameAndValue(*culprit, row) : Excerpt(ToSql(culprit->source())));
  if (&failed.source() != &culprit->source()) {
    absl::StrAppend(&message, "\n  in ", Excerpt(ToSql(failed.source())));
  }
  if (!is_column && !columns.empty()) {
    absl::StrAppend(&message, "\n  where ",
                    absl::StrJoin(columns, ", ", [row](std::string* out, const Node* column) {
                      *out += NameAndValue(*column, row);
                    }));
  }
  absl::Status status =
      absl::FailedPreconditionError(absl::StrCat(message, "\n  ", wording.remedy));
  for (const Node* column : columns) {
    if (const std::optional<Origin> origin = OriginOfColumn(*column, batch, row)) {
      return WithOrigin(std::move(status), *origin);
    }
  }
  return status;
}

}  // namespace tenon
