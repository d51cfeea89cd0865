#ifndef TENON_CORE_JOIN_JOIN_OUTPUT_H_
#define TENON_CORE_JOIN_JOIN_OUTPUT_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "core/join/marks.h"
#include "core/join/sides.h"
#include "core/row/batch_builder.h"
#include "core/row/operator.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// What a join gives. Every kind of join is a choice of these.
struct JoinRules {
  std::array<uint32_t, 2> widths = {};
  bool pairs = false;
  std::array<v1::HashJoin::Alone, 2> alone = {};

  static JoinRules Of(const v1::Dataflow& dataflow, uint32_t join);
};

// Puts rows of the two sides side by side, and pushes them on.
class JoinOutput {
 public:
  JoinOutput(const JoinRules& rules, Operator& next);

  const JoinRules& rules() const { return rules_; }
  uint32_t max_rows() const { return max_rows_; }

  // A record of nulls, which can stand for a row of either side.
  const char* null_record() const { return null_record_.data(); }

  // Pairs the chosen rows of `batch`, which is from `side`, with one of `records` each, and uses
  // those up. Null `records` means none. There are at most max_rows().
  absl::Status Emit(int side, const Batch& batch, absl::Span<const uint32_t> rows,
                    const char** records);

  // Emits the rows of `batch` that come out alone, going by the marks from `first_row` on.
  absl::Status EmitAlone(int side, const Batch& batch, const Marks& marks, uint64_t first_row);

 private:
  const JoinRules rules_;
  Operator& next_;
  const uint32_t max_rows_;
  const std::string null_record_;
  BatchBuilder builder_;
  std::vector<uint32_t> chosen_;
};

}  // namespace tenon

#endif  // TENON_CORE_JOIN_JOIN_OUTPUT_H_
