#ifndef TENON_TESTS_SUPPORT_ROW_COLLECTOR_H_
#define TENON_TESTS_SUPPORT_ROW_COLLECTOR_H_

#include <optional>
#include <string>
#include <vector>

#include "core/row/operator.h"

namespace tenon {

using Value = std::optional<std::string>;
using Row = std::vector<Value>;

// Keeps a copy of what is pushed to it.
class RowCollector final : public Operator {
 public:
  absl::Status Push(const Batch& batch) override {
    for (uint32_t index = 0; index < batch.rows; ++index) {
      Row& row = rows.emplace_back();
      for (const Cell* slot : batch.slots) {
        row.push_back(slot[index].is_null() ? Value() : std::string(slot[index].view()));
      }
    }
    return absl::OkStatus();
  }

  absl::Status Finish() override { return absl::OkStatus(); }

  std::vector<Row> rows;
};

}  // namespace tenon

#endif  // TENON_TESTS_SUPPORT_ROW_COLLECTOR_H_
