#ifndef TENON_COORDINATOR_SCHEDULER_TASK_BUILDER_H_
#define TENON_COORDINATOR_SCHEDULER_TASK_BUILDER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "coordinator/scheduler/job_run.h"
#include "core/plan/assignment.h"
#include "core/storage/staged_output.h"

namespace tenon {

// Writes out what a worker must be told to run a task of one job.
class TaskBuilder {
 public:
  // `run` must outlive it.
  TaskBuilder(std::string job_id, std::string staging_folder, const JobRun& run)
      : job_id_(std::move(job_id)), staging_folder_(std::move(staging_folder)), run_(run) {}

  // The task's inputs must all be there.
  Assignment Build(TaskId id, uint64_t attempt);

  // The files of the accepted attempts, in output order.
  std::vector<StagedPart> Parts() const;

  // For messages: "bytes 0 to 4,096 of a.csv".
  std::string Describe(TaskId id) const;

 private:
  struct CachedManifest {
    uint64_t version = 0;
    std::shared_ptr<const v1::Manifest> manifest;
  };

  std::string PartPath(uint64_t attempt) const;
  void AddFileRanges(const JobRun::Task& state, v1::Task& task) const;
  void AddInputs(const v1::Stage& stage, const TaskCut& cut, v1::Task& task) const;
  v1::ShuffleRange RangeOf(uint32_t shuffle, const TaskCut& cut, bool is_sliced) const;
  std::shared_ptr<const v1::Manifest> ManifestOf(uint32_t shuffle);

  const std::string job_id_;
  const std::string staging_folder_;
  const JobRun& run_;
  std::map<uint32_t, CachedManifest> manifests_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_TASK_BUILDER_H_
