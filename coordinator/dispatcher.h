#ifndef TENON_COORDINATOR_DISPATCHER_H_
#define TENON_COORDINATOR_DISPATCHER_H_

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "coordinator/scheduler/scheduler.h"
#include "coordinator/status/activity.h"
#include "tenon/v1/status.pb.h"
#include "tenon/v1/worker_service.pb.h"

namespace tenon {

// The open call of one worker. Neither method waits.
class WorkerConnection {
 public:
  virtual ~WorkerConnection() = default;

  virtual void Send(v1::CoordinatorMessage message) = 0;
  virtual void Break() = 0;
};

// The shell that joins the scheduler to real workers and a real clock. It never touches storage, so
// a slow disk cannot cost a worker its lease. Thread-safe.
class Dispatcher {
 public:
  // Called in the scheduler's order, under the dispatcher's lock, so they must not wait.
  struct Listener {
    std::function<void(RecordCompletion)> on_completion;
    std::function<void(EndJob)> on_end;
  };

  Dispatcher(const SchedulerOptions& options, Listener listener);
  ~Dispatcher();

  void Submit(JobRequest request);
  void Cancel(const std::string& job_id);
  void Describe(const std::string& job_id, v1::JobStatus& status) const;

  // `connection` must last until Detach returns. It takes the place of the worker's earlier one.
  void Attach(const v1::WorkerMessage::Hello& hello, const std::string& address,
              WorkerConnection& connection);
  void Receive(const std::string& worker_id, WorkerConnection& connection,
               v1::WorkerMessage message);
  void Detach(const std::string& worker_id, WorkerConnection& connection);

  // From now on nothing happens, so that the workers' calls can end without harm to any job.
  void Freeze();

  // With no workers, that of one small one.
  v1::Capacity capacity() const;
  std::vector<v1::Overview::Worker> Workers() const;
  // Without the status.
  v1::JobDetail DetailOf(const std::string& job_id) const;
  Activity::Totals totals() const;

 private:
  struct Session {
    WorkerConnection* connection = nullptr;
    uint64_t memory_limit_bytes = 0;
    v1::WorkerLoad load;
    // For each job that it has had a task of: the manifests that it has been sent.
    std::map<std::string, decltype(Assignment::manifests)> jobs;
  };

  bool IsCurrent(const std::string& worker_id, const WorkerConnection& connection) const;
  void Lose(const std::string& worker_id);
  void Apply(Actions actions);
  void Apply(StartAttempt start);
  void Apply(const CancelAttempt& cancel);
  void Apply(RecordCompletion record);
  void Apply(EndJob end);
  void Apply(const DropWorker& drop);
  void KeepTime();

  const SchedulerOptions options_;
  const Listener listener_;

  mutable std::mutex mutex_;
  std::condition_variable frozen_changed_;
  bool is_frozen_ = false;
  Scheduler scheduler_;
  // The scheduler's clock. It stands still while this process does, so that a pause of the
  // coordinator is not held against the workers.
  absl::Time now_ = absl::UnixEpoch();
  std::map<std::string, Session> sessions_;
  Activity activity_;
  std::thread timekeeper_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_DISPATCHER_H_
