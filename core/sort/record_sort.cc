#include "core/sort/record_sort.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/base/status.h"
#include "core/row/record.h"

namespace tenon {
namespace {

// In `hi` eight bytes of a record's key, and in `lo` its address. Highway's key-value type will not
// do: in older versions it loses the value of a key that is all ones, taking it for padding.
using Item = hwy::uint128_t;
static_assert(sizeof(Item) == kSortBytesPerRow);

constexpr size_t kFewItems = 16;

const char* RecordOf(const Item& item) { return reinterpret_cast<const char*>(item.lo); }

// The key's bytes from `depth` on as a number that orders as they do, with zeros past its end.
uint64_t DigitsAt(const Cell& key, size_t depth) {
  if (key.size <= depth) return 0;
  uint64_t word = 0;
  std::memcpy(&word, key.data + depth, sizeof(word));
  const size_t excess_bits = 8 * (8 - std::min<size_t>(key.size - depth, 8));
  return __builtin_bswap64(word) >> excess_bits << excess_bits;
}

// Sorts by eight bytes at a time, as numbers, so that only ties go back to the records.
void Sort(absl::Span<Item> all) {
  struct Tie {
    absl::Span<Item> items;
    // Their keys agree up to here.
    size_t depth;
  };
  const hwy::Sorter sorter;
  std::vector<Tie> ties = {{all, 0}};
  while (!ties.empty()) {
    const auto [items, depth] = ties.back();
    ties.pop_back();
    size_t longest = 0;
    for (Item& item : items) {
      const Cell key = KeyOf(RecordOf(item));
      item.hi = DigitsAt(key, depth);
      longest = std::max<size_t>(longest, key.size);
    }
    sorter(items.data(), items.size(), hwy::SortAscending());
    if (longest <= depth + 8) continue;

    for (size_t first = 0, end = 0; first < items.size(); first = end) {
      while (end < items.size() && items[end].hi == items[first].hi) ++end;
      if (end - first > kFewItems) {
        ties.push_back({items.subspan(first, end - first), depth + 8});
      } else if (end - first > 1) {
        std::sort(items.begin() + first, items.begin() + end, [](const Item& a, const Item& b) {
          return KeyOf(RecordOf(a)).view() < KeyOf(RecordOf(b)).view();
        });
      }
    }
  }
}

}  // namespace

absl::Status PushInOrder(const TaskContext& context, const Block& block, uint32_t width,
                         Operator& next) {
  TENON_ASSIGN_OR_RETURN(const Buffer buffer, context.pool.Allocate(block.rows * sizeof(Item)));
  const absl::Span<Item> items(buffer.As<Item>(), block.rows);
  const char* at = block.records.data();
  for (Item& item : items) {
    item.lo = reinterpret_cast<uintptr_t>(at);
    SkipRecord(at, width);
  }
  Sort(items);

  BatchBuilder builder;
  std::array<const char*, kMaxBatchRows> records;
  for (size_t first = 0; first < items.size(); first += builder.batch().rows) {
    builder.Reset(width, std::min<size_t>(BatchRowsFor(width), items.size() - first));
    for (uint32_t row = 0; row < builder.batch().rows; ++row) {
      records[row] = RecordOf(items[first + row]);
      __builtin_prefetch(records[row]);
    }
    DecodeInto(records.data(), width, 0, builder);
    TENON_RETURN_IF_ERROR(next.Push(builder.batch()));
  }
  return absl::OkStatus();
}

}  // namespace tenon
