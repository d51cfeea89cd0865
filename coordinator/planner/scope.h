#ifndef TENON_COORDINATOR_PLANNER_SCOPE_H_
#define TENON_COORDINATOR_PLANNER_SCOPE_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/expr/parser.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/table.pb.h"

namespace tenon {

// A column of one of a join's inputs.
struct ColumnRef {
  int side = 0;
  uint32_t index = 0;

  // Until slots are assigned, a bound Expr::Column holds this in `slot`.
  uint32_t id() const { return 2 * index + side; }
  static ColumnRef Of(const v1::Expr::Column& column) {
    return {static_cast<int>(column.slot() % 2), column.slot() / 2};
  }
};

struct OutputColumn {
  std::string name;
  v1::Expr value;
};

// What the names above a join mean. All its errors are InvalidArgument.
class Scope {
 public:
  // By side.
  using Key = std::array<uint32_t, 2>;

  // The tables must outlive it.
  static absl::StatusOr<Scope> Of(const v1::Join& join,
                                  const std::array<const v1::Table*, 2>& tables);

  const std::vector<Key>& keys() const { return keys_; }

  v1::Expr Column(ColumnRef column) const;

  // A key's value in a joined row: the left's, or in a right-only row the right's.
  v1::Expr KeyValue(const Key& key) const;

  absl::Status Bind(v1::Expr& expr) const;

  // The left's columns, then the right's without its keys.
  std::vector<OutputColumn> DefaultColumns() const;
  absl::StatusOr<std::vector<OutputColumn>> Select(const std::vector<SelectItem>& items) const;

  // Whether joined rows can have nulls in place of a row of `side`.
  bool IsPadded(int side) const;
  // Semi and anti joins give the left's columns alone.
  bool IsVisible(int side) const;

 private:
  Scope(v1::Join::Kind kind, const std::array<const v1::Table*, 2>& tables);

  absl::StatusOr<uint32_t> FindKey(int side, const std::string& name) const;
  // Empty if the side has no such column, and an error if it has several.
  absl::StatusOr<std::optional<uint32_t>> Find(int side, const std::string& name) const;
  absl::StatusOr<int> SideNamed(const std::string& qualifier) const;
  absl::StatusOr<v1::Expr> Resolve(const v1::Expr::Column& column) const;
  absl::Status UnknownColumn(const std::vector<int>& sides, const std::string& name) const;

  v1::Join::Kind kind_;
  std::array<const v1::Table*, 2> tables_;
  std::array<std::vector<std::string>, 2> names_;
  std::vector<Key> keys_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_SCOPE_H_
