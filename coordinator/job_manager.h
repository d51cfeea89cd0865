#ifndef TENON_COORDINATOR_JOB_MANAGER_H_
#define TENON_COORDINATOR_JOB_MANAGER_H_

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "coordinator/dispatcher.h"
#include "coordinator/journal.h"
#include "core/base/work_queue.h"
#include "core/storage/staged_output.h"
#include "core/storage/storage.h"

namespace tenon {

// The life of a cluster's jobs, from submission to commit, with each step journalled before anyone
// is told of it. Thread-safe.
class JobManager {
 public:
  struct Options {
    // `first_attempt` is set from the journal.
    SchedulerOptions scheduling;
    // Jobs that have ended are forgotten once there are this many newer ones.
    size_t kept_jobs = 1000;
  };

  // Resumes the journal's jobs. Both references must outlive it.
  static absl::StatusOr<std::unique_ptr<JobManager>> Start(Storage& storage, Journal& journal,
                                                           Options options);

  // Leaves running jobs as they are, for the next coordinator.
  ~JobManager();

  absl::StatusOr<v1::JobStatus> Submit(const std::string& request_id, const v1::JobSpec& spec);
  absl::StatusOr<std::string> Explain(const v1::JobSpec& spec);

  // Waits up to `patience` for the job to end.
  absl::StatusOr<v1::JobStatus> Get(const std::string& job_id, absl::Duration patience);
  // Does not wait for the job to end.
  void Cancel(const std::string& job_id) { dispatcher_.Cancel(job_id); }
  std::vector<v1::JobStatus> List();

  Dispatcher& dispatcher() { return dispatcher_; }

 private:
  struct Job {
    std::string request_id;
    v1::JobStatus status;
    // Until it has ended.
    v1::TextOutput format;
    std::unique_ptr<StagedOutput> output;
    // The first failure to record one of its completions.
    absl::Status journal_fault;
  };

  JobManager(Storage& storage, Journal& journal, const Options& options);

  absl::StatusOr<std::string> Admit(const std::string& request_id, const v1::JobSpec& spec);
  void Resume(Journal::Job saved);
  void Run(Journal::Job saved, std::unique_ptr<StagedOutput> output);
  void Record(const RecordCompletion& record);
  void Finish(EndJob end);
  void Prune();
  v1::JobStatus WithProgress(v1::JobStatus status) const;

  Storage& storage_;
  Journal& journal_;
  const size_t kept_jobs_;

  // Never held while calling the dispatcher, the journal or storage.
  std::mutex mutex_;
  std::condition_variable changed_;
  // By id, which is nearly the order of submission.
  std::map<std::string, Job> jobs_;
  std::map<std::string, std::string> job_of_request_;
  std::set<std::string> requests_being_planned_;

  // Each of these feeds the one before it, so they stop in the opposite order.
  std::unique_ptr<WorkQueue> commits_;
  std::unique_ptr<WorkQueue> journal_writes_;
  Dispatcher dispatcher_;
};

bool HasEnded(const v1::JobStatus& status);

}  // namespace tenon

#endif  // TENON_COORDINATOR_JOB_MANAGER_H_
