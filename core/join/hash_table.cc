#include "core/join/hash_table.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/base/status.h"
#include "core/row/batch.h"
#include "core/row/hash.h"
#include "core/row/record.h"

namespace tenon {
namespace {

static_assert(std::endian::native == std::endian::little);

// In an entry's value: the rest is not a row number but an index into the shard's groups. While
// the shard is being built, it is the key's count.
constexpr uint32_t kGroupFlag = 1U << 31;

// Past this, the processor sees for itself that a record is being read.
constexpr uint64_t kMaxPrefetchBytes = 256;

inline uint64_t Load64(const void* from) {
  uint64_t word = 0;
  std::memcpy(&word, from, sizeof(word));
  return word;
}

inline bool SameKey(const Cell& key, const char* record) {
  const Cell other = KeyOf(record);
  if (key.size > 16) return key.view() == other.view();
  // Padding makes it safe to compare 16 bytes, and to mask those past the end.
  static constexpr std::array<uint64_t, 4> kOnesThenZeros = {~uint64_t{0}, ~uint64_t{0}, 0, 0};
  const char* const mask = reinterpret_cast<const char*>(kOnesThenZeros.data()) + 16 - key.size;
  const uint64_t low = (Load64(key.data) ^ Load64(other.data)) & Load64(mask);
  const uint64_t high = (Load64(key.data + 8) ^ Load64(other.data + 8)) & Load64(mask + 8);
  return (low | high | (key.size ^ other.size)) == 0;
}

inline uint8_t TagOf(uint64_t hash) { return std::max<uint8_t>(hash >> 32, 1); }

}  // namespace

// Five keys in one cache line. All zeros is empty.
class alignas(64) HashTable::Bucket {
 public:
  static constexpr int kEntries = 5;
  static constexpr uint64_t kLastEntryBit = uint64_t{0x80} << 8 * (kEntries - 1);

  int size() const { return size_; }
  // Whether a key that belongs here went on to the next bucket.
  bool overflowed() const { return overflowed_; }
  void set_overflowed() { overflowed_ = true; }

  // Bit 8 * entry + 7 is set for each entry with this tag.
  uint64_t Candidates(uint8_t tag) const {
    constexpr uint64_t kLow = 0x7f7f7f7f7f;
    const uint64_t differences = Load64(this) ^ (tag * uint64_t{0x0101010101});
    return ~(((differences & kLow) + kLow) | differences) & 0x8080808080;
  }

  const char* record(int entry) const {
    return reinterpret_cast<const char*>(Load64(&addresses_[entry * kAddressBytes]) << 16 >> 16);
  }
  uint32_t& value(int entry) { return values_[entry]; }

  void Add(uint8_t tag, const char* record, uint32_t value) {
    const int entry = size_++;
    tags_[entry] = tag;
    values_[entry] = value;
    std::memcpy(&addresses_[entry * kAddressBytes], static_cast<const void*>(&record),
                sizeof(record));
  }

 private:
  // Linux gives out no higher address unless it is asked to.
  static constexpr int kAddressBytes = 6;

  uint8_t tags_[kEntries];
  uint8_t size_;
  bool overflowed_;
  uint32_t values_[kEntries];
  // Each is moved as 8 bytes, hence the spare two.
  uint8_t addresses_[kEntries * kAddressBytes + 2];
};

absl::Status HashTable::Reset(MemoryPool& pool, uint32_t width,
                              std::vector<std::vector<Block>> shards) {
  pool_ = &pool;
  width_ = width;
  shards_.assign(shards.size(), {});
  contents_.clear();
  contents_.resize(shards.size());
  row_limit_ = 0;
  size_t buckets = 0;
  Volume all;
  for (size_t index = 0; index < shards.size(); ++index) {
    uint64_t rows = 0;
    for (const Block& block : shards[index]) {
      rows += block.rows;
      all += {block.rows, block.records.size()};
    }
    shards_[index].bucket_count = rows * 3 / 10 + 1;
    shards_[index].first_row = std::exchange(row_limit_, row_limit_ + (rows + 63) / 64 * 64);
    contents_[index].blocks = std::move(shards[index]);
    buckets += shards_[index].bucket_count;
  }
  record_reach_ = std::min<uint64_t>(all.bytes / (all.rows + 1) + 16, kMaxPrefetchBytes);
  TENON_RETURN_IF_ERROR(pool.Ensure(directory_, buckets * sizeof(Bucket)));
  auto* next = directory_.As<Bucket>();
  for (Shard& shard : shards_) shard.buckets = std::exchange(next, next + shard.bucket_count);
  return absl::OkStatus();
}

inline HashTable::Bucket* HashTable::Home(const Shard& shard, uint64_t hash) {
  return shard.buckets + ((hash >> 32) * shard.bucket_count >> 32);
}

inline HashTable::Bucket* HashTable::Next(const Shard& shard, Bucket* bucket) {
  return ++bucket == shard.buckets + shard.bucket_count ? shard.buckets : bucket;
}

[[gnu::always_inline]] inline HashTable::Position HashTable::Search(const Shard& shard,
                                                                    const Cell& key,
                                                                    uint64_t hash) {
  // A shard is never full, so some bucket has not overflowed.
  for (Bucket* bucket = Home(shard, hash);; bucket = Next(shard, bucket)) {
    for (uint64_t bits = bucket->Candidates(TagOf(hash)); bits != 0; bits &= bits - 1) {
      const int entry = __builtin_ctzll(bits) / 8;
      if (SameKey(key, bucket->record(entry))) return {bucket, entry};
    }
    if (!bucket->overflowed()) return {bucket, -1};
  }
}

inline const HashTable::Row* HashTable::GroupAt(const Shard& shard, uint32_t value) {
  return shard.groups + (value & ~kGroupFlag);
}

inline HashTable::Match HashTable::MatchOf(const Shard& shard, const char* record, uint32_t value) {
  if ((value & kGroupFlag) == 0) return {{record, value, 1}, nullptr};
  return {*GroupAt(shard, value), GroupAt(shard, value)};
}

template <typename Visit>
void HashTable::ForEachKeyedRow(uint32_t shard, Visit visit) const {
  // Few enough that the buckets asked for are still in the first-level cache when they are used.
  constexpr uint32_t kStep = 64;
  std::array<const char*, kStep> records;
  std::array<Cell, kStep> keys;
  std::array<uint64_t, kStep> hashes;
  uint32_t number = shards_[shard].first_row;
  for (const Block& block : contents_[shard].blocks) {
    const char* at = block.records.data();
    for (uint32_t done = 0; done < block.rows; done += kStep) {
      const uint32_t count = std::min(kStep, block.rows - done);
      for (uint32_t i = 0; i < count; ++i) {
        records[i] = at;
        __builtin_prefetch(at + 1024);
        keys[i] = SkipRecord(at, width_);
      }
      HashKeys(keys.data(), count, hashes.data());
      for (uint32_t i = 0; i < count; ++i) __builtin_prefetch(Home(shards_[shard], hashes[i]), 1);
      for (uint32_t i = 0; i < count; ++i, ++number) {
        if (!keys[i].is_null()) visit(keys[i], hashes[i], records[i], number);
      }
    }
  }
}

absl::Status HashTable::BuildShard(uint32_t shard) {
  const Shard place = shards_[shard];
  std::memset(static_cast<void*>(place.buckets), 0, place.bucket_count * sizeof(Bucket));
  uint32_t keyed_rows = 0;
  uint32_t grouped_rows = 0;
  ForEachKeyedRow(shard, [&](const Cell& key, uint64_t hash, const char* record, uint32_t number) {
    ++keyed_rows;
    auto [bucket, entry] = Search(place, key, hash);
    if (entry >= 0) {
      uint32_t& value = bucket->value(entry);
      const bool is_second = (value & kGroupFlag) == 0;
      value = is_second ? kGroupFlag | 2 : value + 1;
      grouped_rows += is_second ? 2 : 1;
      return;
    }
    for (; bucket->size() == Bucket::kEntries; bucket = Next(place, bucket)) {
      bucket->set_overflowed();
    }
    bucket->Add(TagOf(hash), record, number);
  });
  contents_[shard].rows_with_keys = keyed_rows;
  return grouped_rows == 0 ? absl::OkStatus() : ListGroups(shard, grouped_rows);
}

absl::Status HashTable::ListGroups(uint32_t shard, uint32_t grouped_rows) {
  Buffer& buffer = contents_[shard].groups;
  TENON_RETURN_IF_ERROR(pool_->Ensure(buffer, size_t{grouped_rows} * sizeof(Row)));
  Row* const groups = buffer.As<Row>();
  shards_[shard].groups = groups;
  const Shard place = shards_[shard];

  uint32_t next = 0;
  for (Bucket& bucket : absl::MakeSpan(place.buckets, place.bucket_count)) {
    for (int entry = 0; entry < bucket.size(); ++entry) {
      uint32_t& value = bucket.value(entry);
      if ((value & kGroupFlag) == 0) continue;
      groups[next].count = 0;
      next += std::exchange(value, kGroupFlag | next) & ~kGroupFlag;
    }
  }
  ForEachKeyedRow(shard, [&](const Cell& key, uint64_t hash, const char* record, uint32_t number) {
    const auto [bucket, entry] = Search(place, key, hash);
    const uint32_t value = bucket->value(entry);
    if ((value & kGroupFlag) == 0) return;
    Row* const rows = groups + (value & ~kGroupFlag);
    Row& row = rows[rows->count++];
    row.record = record;
    row.number = number;
  });
  return absl::OkStatus();
}

// A lookup misses the cache at its bucket and again at its record. So the keys go through it in
// groups: each step asks for the memory that its group needs next, and works on another group while
// that arrives. Only the last step branches on what it finds.
class HashTable::Lookups {
 public:
  Lookups(const HashTable& table, const Cell* keys, uint32_t count, Match* matches)
      : table_(table), keys_(keys), count_(count), matches_(matches) {
    HashKeys(keys, count, hashes_.data());
  }

  void Run() {
    constexpr uint32_t kGroupKeys = 32;
    for (uint32_t begun = 0, compared = 0;
         begun < count_ || searching_count_ != 0 || compared < found_count_;) {
      const uint32_t arrived = found_count_;
      ReadBuckets();
      AskForRecords(arrived);
      const uint32_t end = std::min(count_, begun + kGroupKeys);
      Begin(std::exchange(begun, end), end);
      Compare(std::exchange(compared, arrived), arrived);
    }
  }

 private:
  struct Place {
    const Shard* shard;
    Bucket* bucket;
  };

  void Begin(uint32_t first, uint32_t end) {
    const Shard* const shards = table_.shards_.data();
    const uint32_t shard_count = table_.shards();
    uint32_t searching = searching_count_;
    for (uint32_t i = first; i < end; ++i) {
      const Shard* shard = &shards[PartitionOf(hashes_[i], shard_count)];
      places_[i] = {shard, Home(*shard, hashes_[i])};
      __builtin_prefetch(places_[i].bucket);
      matches_[i].first.count = 0;
      searching_[searching] = i;
      searching += 1 - keys_[i].null;
    }
    searching_count_ = searching;
  }

  // Takes the first entry with the key's tag for the likely match, or goes on to the next bucket.
  void ReadBuckets() {
    uint32_t searching = 0;
    uint32_t found = found_count_;
    for (const uint32_t i : absl::MakeConstSpan(searching_.data(), searching_count_)) {
      Bucket* const bucket = places_[i].bucket;
      const uint64_t bits = bucket->Candidates(TagOf(hashes_[i]));
      const int entry = __builtin_ctzll(bits | Bucket::kLastEntryBit) / 8;
      matches_[i].first.record = bucket->record(entry);
      matches_[i].first.number = bucket->value(entry);
      const auto is_found = static_cast<uint32_t>(bits != 0);
      found_[found] = searching_[searching] = i;
      found += is_found;
      searching += (1 - is_found) & static_cast<uint32_t>(bucket->overflowed());
    }
    found_count_ = found;
    searching_count_ = searching;
    for (const uint32_t i : absl::MakeConstSpan(searching_.data(), searching)) {
      places_[i].bucket = Next(*places_[i].shard, places_[i].bucket);
      __builtin_prefetch(places_[i].bucket);
    }
  }

  void AskForRecords(uint32_t first) const {
    const uint32_t reach = table_.record_reach_;
    for (const uint32_t i : absl::MakeConstSpan(found_.data() + first, found_count_ - first)) {
      const Row& row = matches_[i].first;
      for (uint32_t offset = 0; offset < reach; offset += 64)
        __builtin_prefetch(row.record + offset);
      __builtin_prefetch(row.record + reach);
      if ((row.number & kGroupFlag) != 0)
        __builtin_prefetch(GroupAt(*places_[i].shard, row.number));
    }
  }

  void Compare(uint32_t first, uint32_t end) {
    for (const uint32_t i : absl::MakeConstSpan(found_.data() + first, end - first)) {
      const Shard& shard = *places_[i].shard;
      const Row row = matches_[i].first;
      if (SameKey(keys_[i], row.record)) [[likely]] {
        matches_[i] = MatchOf(shard, row.record, row.number);
      } else if (const auto [bucket, entry] = Search(shard, keys_[i], hashes_[i]); entry >= 0) {
        matches_[i] = MatchOf(shard, bucket->record(entry), bucket->value(entry));
      }
    }
  }

  const HashTable& table_;
  const Cell* const keys_;
  const uint32_t count_;
  Match* const matches_;

  std::array<uint64_t, kMaxBatchRows> hashes_;
  std::array<Place, kMaxBatchRows> places_;
  // Indexes of the keys whose bucket is on its way, and of those with a likely match.
  std::array<uint32_t, kMaxBatchRows> searching_;
  std::array<uint32_t, kMaxBatchRows> found_;
  uint32_t searching_count_ = 0;
  uint32_t found_count_ = 0;
};

[[gnu::flatten]] void HashTable::Find(const Cell* keys, uint32_t count, Match* matches) const {
  Lookups(*this, keys, count, matches).Run();
}

uint64_t HashTable::rows_with_keys() const {
  uint64_t rows = 0;
  for (const Contents& contents : contents_) rows += contents.rows_with_keys;
  return rows;
}

}  // namespace tenon
