#include "core/join/join_output.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/row/record.h"

namespace tenon {
namespace {

bool IsPrefix(absl::Span<const uint32_t> rows) {
  uint32_t differences = 0;
  for (uint32_t i = 0; i < rows.size(); ++i) differences |= rows[i] ^ i;
  return differences == 0;
}

}  // namespace

JoinRules JoinRules::Of(const v1::Dataflow& dataflow, uint32_t join) {
  const v1::HashJoin& plan = dataflow.joins(join);
  JoinRules rules;
  rules.pairs = plan.pairs();
  for (const int side : {kLeft, kRight}) {
    rules.widths[side] = dataflow.shuffles(plan.sides(side).shuffle()).width();
    rules.alone[side] = plan.sides(side).alone();
  }
  return rules;
}

JoinOutput::JoinOutput(const JoinRules& rules, Operator& next)
    : rules_(rules),
      next_(next),
      max_rows_(BatchRowsFor(rules.widths[kLeft] + rules.widths[kRight])),
      null_record_(std::max(rules.widths[kLeft], rules.widths[kRight]) + kPadding,
                   static_cast<char>(kNullSlotTag)) {}

absl::Status JoinOutput::Emit(int side, const Batch& batch, absl::Span<const uint32_t> rows,
                              const char** records) {
  if (rows.empty()) return absl::OkStatus();
  const std::array<uint32_t, 2> first_slot = {0, rules_.widths[kLeft]};
  builder_.Reset(rules_.widths[kLeft] + rules_.widths[kRight], rows.size());
  if (IsPrefix(rows)) {
    for (size_t slot = 0; slot < batch.slots.size(); ++slot) {
      builder_.Share(first_slot[side] + slot, batch.slots[slot]);
    }
  } else {
    builder_.Gather(first_slot[side], batch, rows.data());
  }
  const int other = OtherSide(side);
  if (records != nullptr) {
    DecodeInto(records, rules_.widths[other], first_slot[other], builder_);
  } else {
    builder_.FillWithNulls(first_slot[other], rules_.widths[other]);
  }
  return next_.Push(builder_.batch());
}

absl::Status JoinOutput::EmitAlone(int side, const Batch& batch, const Marks& marks,
                                   uint64_t first_row) {
  const bool wanted = rules_.alone[side] == v1::HashJoin::ALONE_MATCHED;
  chosen_.clear();
  for (uint32_t row = 0; row < batch.rows; ++row) {
    if (marks.Has(first_row + row) == wanted) chosen_.push_back(row);
  }
  for (size_t first = 0; first < chosen_.size(); first += max_rows_) {
    const auto rows = absl::MakeConstSpan(chosen_).subspan(first, max_rows_);
    TENON_RETURN_IF_ERROR(Emit(side, batch, rows, nullptr));
  }
  return absl::OkStatus();
}

}  // namespace tenon
