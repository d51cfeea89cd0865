#ifndef TENON_TESTS_SIMULATION_CHECKER_H_
#define TENON_TESTS_SIMULATION_CHECKER_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "coordinator/scheduler/scheduler.h"
#include "tests/simulation/job_data.h"
#include "tests/simulation/world.h"

namespace tenon::simulation {

// Watches what goes into the scheduler and what comes out, and objects when a rule is broken.
class Checker {
 public:
  Checker(World& world, const SchedulerOptions& options) : world_(world), options_(options) {}

  // What the scheduler is told. `request` has the completions that survived a restart.
  void Submitted(const JobRequest& request);
  void Cancelled(const std::string& job_id) { jobs_[job_id].is_cancelled = true; }
  void Reported(const v1::TaskResult& result);
  void Lost(const std::string& worker_id);
  void Ticked(const WorkerRoster& workers);
  void Restarted();

  // What it decides.
  void Started(const StartAttempt& start, const WorkerRoster& workers);
  void Accepted(const RecordCompletion& record);
  void Ended(const EndJob& end, const JobData& data);

  // Faults that it cannot see: one that can fail a fetch once, and one that can do so for good.
  void BlocksHarmed();
  void MetCut(const std::string& job_id) { jobs_[job_id].has_met_cut = true; }

 private:
  struct Attempt {
    std::string job_id;
    std::string worker_id;
    // How often its worker had been lost when it started.
    uint32_t losses = 0;
    // Whether it could have gone to a worker whose disk had never failed the job.
    bool had_choice = false;
    bool is_accepted = false;
  };
  struct Job {
    bool has_ended = false;
    // What may excuse a failure.
    bool is_cancelled = false;
    bool has_met_cut = false;
    uint32_t harms = 0;
    // The most that the faults so far may have cost any one task.
    uint32_t strikes = 0;
    std::map<std::string, absl::Time> last_disk_strikes;
    // By shuffle: those checked since a worker was last lost.
    std::map<uint32_t, std::shared_ptr<const v1::Manifest>> sound_manifests;
  };

  void CheckManifest(const v1::Manifest& manifest);
  void CheckFailure(const absl::Status& status, const Job& job, const ModelJob& model);
  void CheckSuccess(const EndJob& end, const JobData& data);

  World& world_;
  const SchedulerOptions options_;
  std::map<std::string, Job> jobs_;
  absl::flat_hash_map<uint64_t, Attempt> attempts_;
  // By worker.
  std::map<std::string, std::set<uint64_t>> running_;
  std::map<std::string, uint32_t> losses_;
  absl::Time last_had_workers_;
};

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_CHECKER_H_
