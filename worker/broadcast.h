#ifndef TENON_WORKER_BROADCAST_H_
#define TENON_WORKER_BROADCAST_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "core/base/task_context.h"
#include "core/join/hash_table.h"
#include "worker/shuffle_reader.h"

namespace tenon {

// A worker's table of the broadcast side of one join, shared by all its tasks. Thread-safe.
class Broadcast {
 public:
  // Returns once the table is ready. The first caller fetches the rows, through its `reader`, and
  // then all callers build shards side by side. If one fails, the next takes over its work.
  absl::Status Prepare(const TaskContext& context, ShuffleReader& reader, uint32_t width);

  const HashTable& table() const { return table_; }

 private:
  absl::Status Load(const TaskContext& context, ShuffleReader& reader, uint32_t width);

  std::mutex mutex_;
  std::condition_variable changed_;
  bool loading_ = false;
  bool loaded_ = false;
  std::vector<uint32_t> unbuilt_shards_;
  uint32_t built_shards_ = 0;

  HashTable table_;
};

}  // namespace tenon

#endif  // TENON_WORKER_BROADCAST_H_
