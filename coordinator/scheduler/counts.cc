#include "coordinator/scheduler/counts.h"

#include <algorithm>

namespace tenon {
namespace {

constexpr size_t kMaxFrequentKeys = 64;

void AddSide(const v1::Counts::JoinSide& more, v1::Counts::JoinSide& total) {
  total.set_filtered(total.filtered() + more.filtered());
  total.set_null_keys(total.null_keys() + more.null_keys());
  total.set_matched(total.matched() + more.matched());
  auto& keys = *total.mutable_frequent_keys();
  for (const auto& [key, rows] : more.frequent_keys()) keys[key] += rows;
  while (keys.size() > kMaxFrequentKeys) {
    keys.erase(std::min_element(keys.begin(), keys.end(),
                                [](const auto& a, const auto& b) { return a.second < b.second; }));
  }
}

}  // namespace

void AddCounts(const v1::Counts& more, v1::Counts& total) {
  for (const auto& [index, table] : more.tables()) {
    v1::Counts::Table& sum = (*total.mutable_tables())[index];
    sum.set_rows(sum.rows() + table.rows());
    sum.set_bad_rows(sum.bad_rows() + table.bad_rows());
    sum.set_blank_rows(sum.blank_rows() + table.blank_rows());
  }
  for (const auto& [key, side] : more.join_sides())
    AddSide(side, (*total.mutable_join_sides())[key]);
  total.mutable_output()->set_rows(total.output().rows() + more.output().rows());
  total.mutable_output()->set_bytes(total.output().bytes() + more.output().bytes());
  total.set_spill_bytes(total.spill_bytes() + more.spill_bytes());
  total.set_resplits(total.resplits() + more.resplits());
  total.set_piecewise_joins(total.piecewise_joins() + more.piecewise_joins());
  total.set_sort_runs(total.sort_runs() + more.sort_runs());
}

}  // namespace tenon
