#ifndef TENON_WORKER_ATTEMPT_H_
#define TENON_WORKER_ATTEMPT_H_

#include <cstdint>
#include <map>
#include <memory>

#include "core/base/task_context.h"
#include "core/plan/assignment.h"
#include "core/storage/storage.h"
#include "worker/shared_output.h"
#include "worker/shuffle_output.h"
#include "worker/shuffle_reader.h"
#include "worker/table_memory.h"

namespace tenon {

// What the source and the pipelines of one running attempt work with.
struct Attempt {
  const TaskContext& context;
  const Assignment& assignment;
  Storage& storage;
  JobBlocks& blocks;
  BlockPlaces places;
  const TableMemory::Lease& tables;
  // Null if the stage writes no output. `turn` is the same object, where tasks share the output.
  WritableFile* output;
  SharedOutput::Turn* turn;
  v1::TaskResult& result;
  // Entries of a protobuf map may move, so those that operators point to are kept here at first.
  std::map<uint32_t, v1::Counts::JoinSide> side_counts;

  const v1::Task& task() const { return assignment.task; }
  const v1::Dataflow& dataflow() const { return assignment.task.dataflow(); }
  v1::Counts& counts() const { return *result.mutable_counts(); }

  v1::Counts::JoinSide& CountsOf(uint32_t join, uint32_t side);
  void AddMatched(uint32_t join, uint32_t side, uint64_t rows);

  std::unique_ptr<ShuffleReader> Read(const v1::ShuffleRange& range) const {
    return Read(context, range);
  }
  std::unique_ptr<ShuffleReader> Read(const TaskContext& reading,
                                      const v1::ShuffleRange& range) const;
  std::unique_ptr<ShuffleOutput> Write(uint32_t shuffle) const;
};

}  // namespace tenon

#endif  // TENON_WORKER_ATTEMPT_H_
