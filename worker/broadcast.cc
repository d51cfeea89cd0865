#include "worker/broadcast.h"

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/base/status.h"
#include "core/base/waiting.h"

namespace tenon {
namespace {

constexpr size_t kSlabBytes = (size_t{2} << 20) - kPadding;

// Gives blocks an owner, copying those that came from a disk or a peer.
class BlockKeeper {
 public:
  BlockKeeper(MemoryPool& pool, uint64_t total_bytes) : pool_(pool), bytes_to_come_(total_bytes) {}

  absl::StatusOr<Block> Keep(const Block& block) {
    const size_t size = block.records.size();
    const uint64_t at_most = std::exchange(bytes_to_come_, bytes_to_come_ - size);
    if (block.owner != nullptr) return block;
    if (size > kSlabBytes / 8) {
      // Large blocks would leave the ends of slabs empty.
      TENON_ASSIGN_OR_RETURN(Buffer own, pool_.Allocate(size));
      return CopyTo(block, std::make_shared<Buffer>(std::move(own)), 0);
    }
    if (slab_ == nullptr || used_ + size > slab_->size()) {
      TENON_ASSIGN_OR_RETURN(Buffer next, pool_.Allocate(std::min<uint64_t>(kSlabBytes, at_most)));
      slab_ = std::make_shared<Buffer>(std::move(next));
      used_ = 0;
    }
    return CopyTo(block, slab_, std::exchange(used_, used_ + size));
  }

 private:
  static Block CopyTo(const Block& block, std::shared_ptr<Buffer> owner, size_t offset) {
    char* const to = owner->data() + offset;
    std::memcpy(to, block.records.data(), block.records.size());
    return {{to, block.records.size()}, block.rows, std::move(owner)};
  }

  MemoryPool& pool_;
  uint64_t bytes_to_come_;
  std::shared_ptr<Buffer> slab_;
  size_t used_ = 0;
};

}  // namespace

absl::Status Broadcast::Prepare(const TaskContext& context, ShuffleReader& reader, uint32_t width) {
  const auto is_ready = [&] { return loaded_ && built_shards_ == table_.shards(); };
  std::unique_lock lock(mutex_);
  while (true) {
    TENON_RETURN_IF_ERROR(WaitUnlessCancelled(changed_, lock, context.cancelled, [&] {
      return loaded_ ? is_ready() || !unbuilt_shards_.empty() : !loading_;
    }));
    if (is_ready()) return absl::OkStatus();

    absl::Status status;
    if (loaded_) {
      const uint32_t shard = unbuilt_shards_.back();
      unbuilt_shards_.pop_back();
      lock.unlock();
      status = table_.BuildShard(shard);
      lock.lock();
      status.ok() ? void(++built_shards_) : unbuilt_shards_.push_back(shard);
    } else {
      loading_ = true;
      lock.unlock();
      status = Load(context, reader, width);
      lock.lock();
      loading_ = false;
      loaded_ = status.ok();
      // Threads take from the back, so this order has them fill different huge pages.
      const uint32_t shards = loaded_ ? table_.shards() : 0;
      for (uint32_t start = 0; start < std::min(shards, 8U); ++start) {
        for (uint32_t shard = start; shard < shards; shard += 8) unbuilt_shards_.push_back(shard);
      }
    }
    changed_.notify_all();
    TENON_RETURN_IF_ERROR(status);
  }
}

absl::Status Broadcast::Load(const TaskContext& context, ShuffleReader& reader, uint32_t width) {
  Volume total;
  for (uint32_t shard = 0; shard < reader.partitions(); ++shard) {
    total += reader.partition(shard).volume;
  }
  BlockKeeper keeper(context.pool, total.bytes);
  std::vector<std::vector<Block>> shards(reader.partitions());
  for (uint32_t shard = 0; shard < reader.partitions(); ++shard) {
    TENON_RETURN_IF_ERROR(reader.Read(shard, [&](const Block& block) -> absl::StatusOr<bool> {
      TENON_ASSIGN_OR_RETURN(shards[shard].emplace_back(), keeper.Keep(block));
      return true;
    }));
  }
  return table_.Reset(context.pool, width, std::move(shards));
}

}  // namespace tenon
