#ifndef TENON_COORDINATOR_PLANNER_SIDE_LAYOUT_H_
#define TENON_COORDINATOR_PLANNER_SIDE_LAYOUT_H_

#include <cstdint>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "coordinator/planner/scope.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// The slots of a scan, each made once however many ask for it.
class ScanSlots {
 public:
  explicit ScanSlots(uint32_t table) { scan_.set_table(table); }

  uint32_t Column(uint32_t index);
  uint32_t Run(uint32_t first, uint32_t count);
  uint32_t Origin();

  const v1::Scan& scan() const { return scan_; }

 private:
  uint32_t Intern(const v1::Scan::Slot& slot);

  v1::Scan scan_;
  std::map<std::tuple<int, uint32_t, uint32_t>, uint32_t> positions_;
};

// What one side's records carry into a join: the key, then whatever is asked for after the join.
// Nothing else is ever read from its rows.
class SideLayout {
 public:
  // `scan` must outlive it, and may be shared with the other side.
  SideLayout(const Scope& scope, int side, ScanSlots& scan);

  // Each gives a position in the record.
  uint32_t Column(uint32_t index);
  uint32_t Run(uint32_t first, uint32_t count) { return Carry(scan_.Run(first, count)); }
  uint32_t Origin() { return Carry(scan_.Origin()); }

  // Whether the record has this column as a value already.
  bool HasColumn(uint32_t index) const { return columns_.contains(index); }

  uint32_t width() const { return 1 + carried_.size(); }

  // Drops rows ahead of the join. `condition` names only this side's columns.
  void AddFilter(v1::Expr condition);

  // Call once nothing more will be asked of the scan.
  v1::Pipeline ToPipeline(const v1::JoinInput& input, bool drop_null_keys) const;

 private:
  uint32_t Carry(uint32_t scan_slot);

  ScanSlots& scan_;
  // The key's columns, bound to the scan's slots.
  std::vector<v1::Expr> key_parts_;
  std::vector<v1::Expr> filters_;
  // The scan's slots, from position 1 on.
  std::vector<uint32_t> carried_;
  std::map<uint32_t, uint32_t> positions_;
  std::map<uint32_t, uint32_t> columns_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_SIDE_LAYOUT_H_
