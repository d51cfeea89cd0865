#include "core/join/prober.h"

#include "core/base/status.h"

namespace tenon {

absl::Status Prober::Probe(const Batch& batch) {
  table_.Find(batch.slots[0], batch.rows, matches_.data());
  Mark(batch.rows);
  if (!emits_.pairs && emits_.alone == v1::HashJoin::ALONE_NONE) return absl::OkStatus();

  // By whether a streamed row matched: whether it comes out, if it has no more than one partner.
  const std::array<uint32_t, 2> comes_out = {
      emits_.alone == v1::HashJoin::ALONE_UNMATCHED ? 1U : 0U,
      emits_.pairs || emits_.alone == v1::HashJoin::ALONE_MATCHED ? 1U : 0U};
  const bool pairs = emits_.pairs;
  const uint32_t max_rows = output_.max_rows();
  const char* const null_record = output_.null_record();
  std::array<uint32_t, kMaxBatchRows> rows;
  std::array<const char*, kMaxBatchRows> records;
  uint32_t count = 0;
  const auto flush = [&] {
    return output_.Emit(side_, batch, {rows.data(), std::exchange(count, 0)},
                        pairs ? records.data() : nullptr);
  };

  for (uint32_t row = 0; row < batch.rows; ++row) {
    const HashTable::Match& match = matches_[row];
    const uint32_t partners = match.first.count;
    rows[count] = row;
    records[count] = partners != 0 ? match.first.record : null_record;
    count += comes_out[partners != 0 ? 1 : 0];
    if (count == max_rows) TENON_RETURN_IF_ERROR(flush());
    for (uint32_t partner = 1; pairs && partner < partners; ++partner) {
      rows[count] = row;
      records[count] = match.rows[partner].record;
      __builtin_prefetch(records[count]);
      if (++count == max_rows) TENON_RETURN_IF_ERROR(flush());
    }
  }
  return flush();
}

void Prober::Mark(uint32_t rows) {
  uint64_t matched = 0;
  uint64_t marked = 0;
  for (const HashTable::Match& match : absl::MakeConstSpan(matches_.data(), rows)) {
    const HashTable::Row first = match.first;
    if (first.count == 0) continue;
    ++matched;
    // A key's rows are marked together, so its first speaks for all.
    const bool is_new = !marks_.Has(first.number);
    marks_.Set(first.number);
    marked += is_new ? first.count : 0;
    if (first.count > 1 && is_new) {
      for (uint32_t row = 1; row < first.count; ++row) marks_.Set(match.rows[row].number);
    }
  }
  matched_rows_ += matched;
  marked_rows_ += marked;
}

}  // namespace tenon
