#include "coordinator/planner/scope.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "core/base/status.h"
#include "core/base/text.h"
#include "core/expr/names.h"
#include "core/expr/syntax.h"
#include "core/format/row_parser.h"
#include "core/join/sides.h"

namespace tenon {
namespace {

constexpr std::array<absl::string_view, 2> kQualifiers = {"l", "r"};

// Adds "_right" to the right's own names, where a column of another kind has the same one.
void RenameClashes(std::vector<OutputColumn>& columns, const std::vector<bool>& is_right) {
  absl::flat_hash_set<std::string> others;
  absl::flat_hash_set<std::string> all;
  for (size_t i = 0; i < columns.size(); ++i) {
    all.insert(columns[i].name);
    if (!is_right[i]) others.insert(columns[i].name);
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!is_right[i] || !others.contains(columns[i].name)) continue;
    while (all.contains(columns[i].name)) columns[i].name += "_right";
  }
}

}  // namespace

Scope::Scope(v1::Join::Kind kind, const std::array<const v1::Table*, 2>& tables)
    : kind_(kind), tables_(tables) {
  for (const int side : {kLeft, kRight}) {
    names_[side].assign(tables[side]->columns().begin(), tables[side]->columns().end());
  }
}

absl::StatusOr<Scope> Scope::Of(const v1::Join& join,
                                const std::array<const v1::Table*, 2>& tables) {
  Scope scope(join.kind(), tables);
  for (const v1::Join::Key& names : join.keys()) {
    Key key;
    TENON_ASSIGN_OR_RETURN(key[kLeft], scope.FindKey(kLeft, names.left()));
    TENON_ASSIGN_OR_RETURN(key[kRight], scope.FindKey(kRight, names.right()));
    scope.keys_.push_back(key);
  }
  return scope;
}

bool Scope::IsPadded(int side) const {
  return kind_ == v1::Join::KIND_FULL ||
         kind_ == (side == kLeft ? v1::Join::KIND_RIGHT : v1::Join::KIND_LEFT);
}

bool Scope::IsVisible(int side) const {
  return side == kLeft || (kind_ != v1::Join::KIND_SEMI && kind_ != v1::Join::KIND_ANTI);
}

v1::Expr Scope::Column(ColumnRef column) const {
  v1::Expr expr;
  expr.mutable_column()->set_qualifier(std::string(kQualifiers[column.side]));
  expr.mutable_column()->set_name(names_[column.side][column.index]);
  expr.mutable_column()->set_slot(column.id());
  return expr;
}

v1::Expr Scope::KeyValue(const Key& key) const {
  v1::Expr left = Column({kLeft, key[kLeft]});
  if (!IsPadded(kLeft)) return left;
  return MakeCall("coalesce", {std::move(left), Column({kRight, key[kRight]})});
}

absl::Status Scope::Bind(v1::Expr& expr) const {
  if (expr.has_column()) {
    TENON_ASSIGN_OR_RETURN(expr, Resolve(expr.column()));
  } else if (expr.has_call()) {
    for (v1::Expr& argument : *expr.mutable_call()->mutable_arguments()) {
      TENON_RETURN_IF_ERROR(Bind(argument));
    }
  }
  return absl::OkStatus();
}

std::vector<OutputColumn> Scope::DefaultColumns() const {
  std::vector<OutputColumn> columns;
  columns.reserve(names_[kLeft].size() + names_[kRight].size());
  for (uint32_t index = 0; index < names_[kLeft].size(); ++index) {
    columns.push_back({names_[kLeft][index], Column({kLeft, index})});
  }
  // A left column can show the value of only one right key.
  absl::flat_hash_set<uint32_t> showing;
  absl::flat_hash_set<uint32_t> shown;
  for (const Key& key : keys_) {
    if (!showing.insert(key[kLeft]).second && IsPadded(kLeft)) continue;
    columns[key[kLeft]].value = KeyValue(key);
    shown.insert(key[kRight]);
  }
  std::vector<bool> is_right(columns.size(), false);
  for (uint32_t index = 0; IsVisible(kRight) && index < names_[kRight].size(); ++index) {
    if (!shown.contains(index)) columns.push_back({names_[kRight][index], Column({kRight, index})});
  }
  is_right.resize(columns.size(), true);
  RenameClashes(columns, is_right);
  return columns;
}

absl::StatusOr<std::vector<OutputColumn>> Scope::Select(
    const std::vector<SelectItem>& items) const {
  std::vector<OutputColumn> columns;
  std::vector<bool> is_right;
  for (const SelectItem& item : items) {
    if (item.star == "") {
      std::ranges::move(DefaultColumns(), std::back_inserter(columns));
      is_right.resize(columns.size(), false);
    } else if (item.star.has_value()) {
      TENON_ASSIGN_OR_RETURN(const int side, SideNamed(*item.star));
      for (uint32_t index = 0; index < names_[side].size(); ++index) {
        columns.push_back({names_[side][index], Column({side, index})});
      }
      is_right.resize(columns.size(), side == kRight);
    } else {
      OutputColumn& column = columns.emplace_back(item.alias.value_or(item.text), item.expr);
      TENON_RETURN_IF_ERROR(Bind(column.value));
      const bool has_own_name = item.expr.has_column() && !item.alias.has_value();
      const v1::Expr::Column* first = has_own_name ? ColumnsOf(column.value)[0] : nullptr;
      if (has_own_name) column.name = first->name();
      is_right.push_back(has_own_name && ColumnRef::Of(*first).side == kRight);
    }
    if (columns.size() > 2 * kMaxColumns) {
      return absl::InvalidArgumentError(
          absl::StrCat("--select gives more than ", FormatCount(2 * kMaxColumns, "column")));
    }
  }
  RenameClashes(columns, is_right);
  return columns;
}

absl::StatusOr<uint32_t> Scope::FindKey(int side, const std::string& name) const {
  TENON_ASSIGN_OR_RETURN(const std::optional<uint32_t> found, Find(side, name));
  if (found.has_value()) return *found;
  uint32_t position = 0;
  if (!absl::SimpleAtoi(name, &position)) return UnknownColumn({side}, name);
  if (position >= 1 && position <= names_[side].size()) return position - 1;
  return absl::InvalidArgumentError(absl::StrCat(
      Printable(tables_[side]->name()), " has no column ", position,
      "\n  Positions start at 1, and it has ", FormatCount(names_[side].size(), "column"),
      ". If it should have more, pass --delimiter."));
}

absl::StatusOr<std::optional<uint32_t>> Scope::Find(int side, const std::string& name) const {
  const std::vector<size_t> matches = MatchColumns(names_[side], name);
  if (matches.empty()) return std::nullopt;
  if (matches.size() == 1) return matches[0];
  return absl::InvalidArgumentError(
      absl::StrCat(Quoted(name), " names columns ", matches[0] + 1, " and ", matches[1] + 1, " of ",
                   Printable(tables_[side]->name()), "\n  Tell them apart with --",
                   kSideNames[side], "-header --", kSideNames[side], "-columns NAME,NAME,..."));
}

absl::StatusOr<int> Scope::SideNamed(const std::string& qualifier) const {
  for (const int side : {kLeft, kRight}) {
    if (!absl::EqualsIgnoreCase(qualifier, kQualifiers[side])) continue;
    if (IsVisible(side)) return side;
    return absl::InvalidArgumentError(
        "a semi or anti join has only the left's columns\n  Use --how inner or left to see the "
        "right's.");
  }
  return absl::InvalidArgumentError(
      absl::StrCat("no input is called ", Quoted(qualifier),
                   "\n  Write l.name or r.name, and put a name that has a dot in double quotes."));
}

absl::StatusOr<v1::Expr> Scope::Resolve(const v1::Expr::Column& column) const {
  std::vector<int> sides = {kLeft};
  if (!column.qualifier().empty()) {
    TENON_ASSIGN_OR_RETURN(sides[0], SideNamed(column.qualifier()));
  } else if (IsVisible(kRight)) {
    sides.push_back(kRight);
  }
  std::vector<ColumnRef> found;
  for (const int side : sides) {
    TENON_ASSIGN_OR_RETURN(const std::optional<uint32_t> index, Find(side, column.name()));
    if (index.has_value()) found.push_back({side, *index});
  }
  if (found.empty()) return UnknownColumn(sides, column.name());
  if (found.size() == 1) return Column(found[0]);

  const Key both = {found[kLeft].index, found[kRight].index};
  if (std::ranges::find(keys_, both) != keys_.end()) return KeyValue(both);
  const auto is_exact = [&](ColumnRef ref) { return names_[ref.side][ref.index] == column.name(); };
  if (is_exact(found[kLeft]) != is_exact(found[kRight])) {
    return Column(*std::ranges::find_if(found, is_exact));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("both inputs have a column ", Quoted(column.name()), "\n  Write ",
                   ToSql(Column(found[kLeft])), " or ", ToSql(Column(found[kRight])), "."));
}

absl::Status Scope::UnknownColumn(const std::vector<int>& sides, const std::string& name) const {
  std::vector<std::string> names;
  std::string tables;
  for (const int side : sides) {
    names.insert(names.end(), names_[side].begin(), names_[side].end());
    absl::StrAppend(&tables, tables.empty() ? "" : " or ", Printable(tables_[side]->name()));
  }
  return absl::InvalidArgumentError(
      absl::StrCat("no column ", Quoted(name), " in ", tables, SuggestColumns(names, name)));
}

}  // namespace tenon
