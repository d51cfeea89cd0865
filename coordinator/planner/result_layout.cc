#include "coordinator/planner/result_layout.h"

#include <string>

#include "core/base/status.h"
#include "core/expr/evaluator.h"
#include "core/expr/syntax.h"
#include "core/join/sides.h"
#include "core/row/origin.h"

namespace tenon {
namespace {

// Slots of a joined row are numbered only once both sides' widths are known. Until then a slot is a
// position in the left's record, in the right's, or among the computed values.
constexpr uint32_t kComputed = 2;
constexpr uint32_t kSlotKinds = 3;

uint32_t PendingSlot(uint32_t kind, uint32_t position) { return position * kSlotKinds + kind; }

std::optional<int> OnlySideOf(v1::Expr expr) {
  std::array<bool, 2> is_named = {};
  for (const v1::Expr::Column* column : ColumnsOf(expr))
    is_named[ColumnRef::Of(*column).side] = true;
  if (is_named[kLeft] == is_named[kRight]) return std::nullopt;
  return is_named[kLeft] ? kLeft : kRight;
}

class ResultLayout {
 public:
  ResultLayout(const Scope& scope, std::array<SideLayout, 2>& sides)
      : scope_(scope), sides_(sides) {}

  absl::Status AddCondition(const v1::Expr& condition) {
    for (const v1::Expr& term : SplitConjunction(condition)) {
      TENON_ASSIGN_OR_RETURN(const Evaluator evaluator, Evaluator::ForCondition(term));
      const std::optional<int> side = OnlySideOf(term);
      const bool can_run_first = side.has_value() && !scope_.IsPadded(*side);
      if (can_run_first) sides_[*side].AddFilter(term);
      // Ahead of the join it lets through the rows on which it fails, so it must run here too.
      if (!can_run_first || evaluator.can_fail())
        terms_.push_back(Carry(term, evaluator.can_fail()));
    }
    if (!terms_.empty()) {
      // As one expression, so that any false term spares a row the errors of the others.
      *pipeline_.add_steps()->mutable_filter()->mutable_condition() =
          terms_.size() == 1 ? terms_[0] : MakeCall("and", terms_);
    }
    return absl::OkStatus();
  }

  // The key, then each side's origin. An absent side comes last.
  void AddSortKey() {
    std::vector<v1::Expr> keys;
    for (const Scope::Key& key : scope_.keys()) keys.push_back(Carry(scope_.KeyValue(key), false));
    std::vector<v1::Expr> parts;
    if (!keys.empty()) parts.push_back(MakeCall(kSortKeyFunction, std::move(keys)));
    for (const int side : {kLeft, kRight}) {
      if (!scope_.IsVisible(side)) continue;
      v1::Expr origin;
      origin.mutable_column()->set_name("origin");
      origin.mutable_column()->set_slot(PendingSlot(side, sides_[side].Origin()));
      v1::Expr last;
      last.set_text(std::string(Origin::kBytes, '\xff'));
      parts.push_back(scope_.IsPadded(side) ? MakeCall("coalesce", {origin, last}) : origin);
    }
    pipeline_.add_slots(Compute(MakeCall("concat", std::move(parts))));
  }

  absl::Status AddColumns(const ResultRequest& request) {
    const std::vector<OutputColumn>& columns = request.columns;
    pipeline_.mutable_write();
    for (size_t first = 0, count = 1; first < columns.size(); first += count) {
      const v1::Expr& value = columns[first].value;
      if (!value.has_column()) {
        TENON_ASSIGN_OR_RETURN(const Evaluator evaluator, Evaluator::ForValues(value));
        AddPiece(Compute(Carry(value, evaluator.can_fail())), 0);
        count = 1;
        continue;
      }
      const ColumnRef start = ColumnRef::Of(value.column());
      for (count = 1; first + count < columns.size(); ++count) {
        const v1::Expr& next = columns[first + count].value;
        const ColumnRef wanted = {start.side, static_cast<uint32_t>(start.index + count)};
        if (!next.has_column() || next.column().slot() != wanted.id()) break;
      }
      AddAdjacent(start, count, request.is_stored[start.side], columns.size() == 1);
    }
    return absl::OkStatus();
  }

  v1::Pipeline Finish() {
    const std::array<uint32_t, kSlotKinds> starts = {
        0, sides_[kLeft].width(), sides_[kLeft].width() + sides_[kRight].width()};
    const auto number = [&](uint32_t slot) {
      return starts[slot % kSlotKinds] + slot / kSlotKinds;
    };
    for (uint32_t& slot : *pipeline_.mutable_slots()) slot = number(slot);
    for (v1::Step& step : *pipeline_.mutable_steps()) {
      v1::Expr& expr = step.has_compute() ? *step.mutable_compute()
                                          : *step.mutable_filter()->mutable_condition();
      for (v1::Expr::Column* column : ColumnsOf(expr)) {
        column->set_slot(number(column->slot()));
        if (column->has_origin_slot()) column->set_origin_slot(number(column->origin_slot()));
      }
    }
    return std::move(pipeline_);
  }

 private:
  v1::Expr Carry(v1::Expr expr, bool with_origins) {
    for (v1::Expr::Column* column : ColumnsOf(expr)) {
      const auto [side, index] = ColumnRef::Of(*column);
      column->set_slot(PendingSlot(side, sides_[side].Column(index)));
      if (with_origins) column->set_origin_slot(PendingSlot(side, sides_[side].Origin()));
    }
    return expr;
  }

  uint32_t Compute(v1::Expr expr) {
    *pipeline_.add_steps()->mutable_compute() = std::move(expr);
    return PendingSlot(kComputed, computed_++);
  }

  void AddPiece(uint32_t slot, uint32_t run_columns) {
    pipeline_.add_slots(slot);
    pipeline_.mutable_write()->add_run_columns(run_columns);
  }

  void AddAdjacent(ColumnRef first, uint32_t count, bool is_stored, bool is_whole_row) {
    SideLayout& side = sides_[first.side];
    const auto add_value = [&](uint32_t index) {
      AddPiece(PendingSlot(first.side, side.Column(index)), 0);
    };
    // An empty field is quoted when it is alone in its row, which a run cannot know.
    if (is_whole_row) return add_value(first.index);

    // A record need not hold again, at either end of a run, what it holds as a value.
    uint32_t begin = first.index;
    uint32_t end = begin + count;
    for (; is_stored && begin < end && side.HasColumn(begin); ++begin) add_value(begin);
    while (is_stored && begin < end && side.HasColumn(end - 1)) --end;
    if (begin < end) AddPiece(PendingSlot(first.side, side.Run(begin, end - begin)), end - begin);
    for (; end < first.index + count; ++end) add_value(end);
  }

  const Scope& scope_;
  std::array<SideLayout, 2>& sides_;
  v1::Pipeline pipeline_;
  std::vector<v1::Expr> terms_;
  uint32_t computed_ = 0;
};

}  // namespace

absl::StatusOr<v1::Pipeline> LayOutResult(const Scope& scope, const ResultRequest& request,
                                          std::array<SideLayout, 2>& sides) {
  ResultLayout layout(scope, sides);
  if (request.condition.has_value()) TENON_RETURN_IF_ERROR(layout.AddCondition(*request.condition));
  if (request.sort) layout.AddSortKey();
  TENON_RETURN_IF_ERROR(layout.AddColumns(request));
  return layout.Finish();
}

}  // namespace tenon
