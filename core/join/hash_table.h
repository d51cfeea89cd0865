#ifndef TENON_CORE_JOIN_HASH_TABLE_H_
#define TENON_CORE_JOIN_HASH_TABLE_H_

#include <cstdint>
#include <vector>

#include "absl/status/status.h"
#include "core/memory/memory_pool.h"
#include "core/row/cell.h"
#include "core/shuffle/block.h"

namespace tenon {

// Finds records by key, without copying them. It has a shard for each hash partition of its rows,
// small enough to be built in cache, and each by a different thread.
//
// Rows are numbered by their place in their shard's blocks, so all who hold the same blocks agree
// on the numbers. A key has one directory entry however many rows it has, so a frequent key slows
// no other, and its rows are listed side by side, in order.
class HashTable {
 public:
  // The most that it needs for each row, besides the record.
  static constexpr uint64_t kBytesPerRow = 36;

  static uint64_t BytesFor(Volume volume) { return volume.bytes + volume.rows * kBytesPerRow; }

  struct Row {
    const char* record;
    uint32_t number;
    // In the first row of a key: how many it has.
    uint32_t count;
  };

  struct Match {
    // The first of the key's rows. Its count is zero if there are none.
    Row first;
    // All of them, if there are several.
    const Row* rows;
  };

  // `shards` holds the blocks of each partition, whose records must outlive the table.
  absl::Status Reset(MemoryPool& pool, uint32_t width, std::vector<std::vector<Block>> shards);

  // Must be called for each shard before Find. Different shards may be built at once.
  absl::Status BuildShard(uint32_t shard);

  // `count` is at most kMaxBatchRows. Thread-safe.
  void Find(const Cell* keys, uint32_t count, Match* matches) const;

  uint32_t shards() const { return shards_.size(); }
  // A multiple of 64. For `shards()`, a bound on all row numbers.
  uint32_t first_row(uint32_t shard) const {
    return shard < shards() ? shards_[shard].first_row : row_limit_;
  }
  uint64_t rows_with_keys() const;

 private:
  class Bucket;
  class Lookups;
  struct Shard {
    Bucket* buckets = nullptr;
    uint32_t bucket_count = 0;
    uint32_t first_row = 0;
    const Row* groups = nullptr;
  };
  // What only the building of a shard needs, kept apart so that lookups read less.
  struct Contents {
    std::vector<Block> blocks;
    uint32_t rows_with_keys = 0;
    Buffer groups;
  };
  struct Position {
    Bucket* bucket;
    // Negative if the key is absent, and `bucket` is then where the search ended.
    int entry;
  };

  static Bucket* Home(const Shard& shard, uint64_t hash);
  static Bucket* Next(const Shard& shard, Bucket* bucket);
  static Position Search(const Shard& shard, const Cell& key, uint64_t hash);
  static const Row* GroupAt(const Shard& shard, uint32_t value);
  static Match MatchOf(const Shard& shard, const char* record, uint32_t value);

  template <typename Visit>
  void ForEachKeyedRow(uint32_t shard, Visit visit) const;
  absl::Status ListGroups(uint32_t shard, uint32_t grouped_rows);

  MemoryPool* pool_ = nullptr;
  uint32_t width_ = 0;
  std::vector<Shard> shards_;
  std::vector<Contents> contents_;
  uint32_t row_limit_ = 0;
  // How far past its start the copying of an average record reads.
  uint32_t record_reach_ = 0;
  Buffer directory_;
};

}  // namespace tenon

#endif  // TENON_CORE_JOIN_HASH_TABLE_H_
