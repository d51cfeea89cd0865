#ifndef TENON_WORKER_SHUFFLE_READER_H_
#define TENON_WORKER_SHUFFLE_READER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/base/task_context.h"
#include "core/shuffle/block.h"
#include "tenon/v1/task.pb.h"
#include "worker/block_fetcher.h"
#include "worker/shuffle_store.h"

namespace tenon {

// Where a worker finds blocks.
struct BlockPlaces {
  const std::string& worker_id;
  const JobBlocks& local;
  // Null where there are no other workers.
  BlockFetcher* remote;
};

// Reads a range of a shuffle, in the order of its writers wherever they ran, with one call to each
// other worker. It checks each block's checksum, and each partition's rows against the
// coordinator's sum.
class ShuffleReader final : public BlockSource {
 public:
  // `manifest` may be null if the range has no rows.
  ShuffleReader(const TaskContext& context, const BlockPlaces& places,
                const v1::ShuffleRange& range, const v1::Manifest* manifest);
  ~ShuffleReader() override;

  uint32_t partitions() const { return range_.sizes_size(); }
  // Counted from the start of the range.
  Partition partition(uint32_t position);

  absl::Status Read(uint32_t partition, Visitor visit) override;

  // What the last Read that was not stopped early gave.
  Volume last_read() const { return last_read_; }

 private:
  class Peer;

  void CallPeers(uint32_t first_partition);
  absl::StatusOr<bool> ReadLocal(uint64_t attempt, uint32_t partition, Visitor visit);

  const TaskContext& context_;
  const BlockPlaces places_;
  const v1::ShuffleRange& range_;
  const v1::Manifest* const manifest_;
  uint32_t first_writer_ = 0;
  uint32_t end_writer_ = 0;

  // By holder. Their next blocks are those of `next_partition_`.
  std::map<uint32_t, std::unique_ptr<Peer>> peers_;
  std::optional<uint32_t> next_partition_;
  Buffer buffer_;
  Volume last_read_;
};

}  // namespace tenon

#endif  // TENON_WORKER_SHUFFLE_READER_H_
