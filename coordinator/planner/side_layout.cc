#include "coordinator/planner/side_layout.h"

#include "core/expr/syntax.h"

namespace tenon {

uint32_t ScanSlots::Column(uint32_t index) {
  v1::Scan::Slot slot;
  slot.set_column(index);
  return Intern(slot);
}

uint32_t ScanSlots::Run(uint32_t first, uint32_t count) {
  v1::Scan::Slot slot;
  slot.mutable_run()->set_first(first);
  slot.mutable_run()->set_count(count);
  return Intern(slot);
}

uint32_t ScanSlots::Origin() {
  v1::Scan::Slot slot;
  slot.mutable_origin();
  return Intern(slot);
}

uint32_t ScanSlots::Intern(const v1::Scan::Slot& slot) {
  const auto [found, is_new] = positions_.try_emplace(
      {slot.kind_case(), slot.column() + slot.run().first(), slot.run().count()},
      scan_.slots_size());
  if (is_new) *scan_.add_slots() = slot;
  return found->second;
}

SideLayout::SideLayout(const Scope& scope, int side, ScanSlots& scan) : scan_(scan) {
  for (const Scope::Key& key : scope.keys()) {
    v1::Expr& part = key_parts_.emplace_back(scope.Column({side, key[side]}));
    part.mutable_column()->set_slot(scan.Column(key[side]));
  }
  // A key of one column is that column's value.
  if (key_parts_.size() == 1) columns_[scope.keys()[0][side]] = 0;
}

uint32_t SideLayout::Column(uint32_t index) {
  if (!HasColumn(index)) columns_[index] = Carry(scan_.Column(index));
  return columns_[index];
}

uint32_t SideLayout::Carry(uint32_t scan_slot) {
  const auto [found, is_new] = positions_.try_emplace(scan_slot, width());
  if (is_new) carried_.push_back(scan_slot);
  return found->second;
}

void SideLayout::AddFilter(v1::Expr condition) {
  for (v1::Expr::Column* column : ColumnsOf(condition)) {
    column->set_slot(scan_.Column(ColumnRef::Of(*column).index));
  }
  filters_.push_back(std::move(condition));
}

v1::Pipeline SideLayout::ToPipeline(const v1::JoinInput& input, bool drop_null_keys) const {
  v1::Pipeline pipeline;
  *pipeline.mutable_join() = input;
  for (const v1::Expr& condition : filters_) {
    v1::Step::Filter& filter = *pipeline.add_steps()->mutable_filter();
    *filter.mutable_condition() = condition;
    *filter.mutable_ahead_of() = input;
  }

  uint32_t key = scan_.scan().slots_size();
  if (key_parts_.empty()) {
    // A cross join is one in which all keys are equal.
    pipeline.add_steps()->mutable_compute()->set_text("");
  } else if (key_parts_.size() > 1) {
    *pipeline.add_steps()->mutable_compute() = MakeCall(kJoinKeyFunction, key_parts_);
  } else {
    key = key_parts_[0].column().slot();
  }
  if (!key_parts_.empty()) {
    v1::Step::WatchKeys& watch = *pipeline.add_steps()->mutable_watch_keys();
    *watch.mutable_input() = input;
    watch.set_key(key);
    for (const v1::Expr& part : key_parts_) watch.add_parts(part.column().slot());
    watch.set_drop_nulls(drop_null_keys);
  }

  pipeline.add_slots(key);
  pipeline.mutable_slots()->Add(carried_.begin(), carried_.end());
  return pipeline;
}

}  // namespace tenon
