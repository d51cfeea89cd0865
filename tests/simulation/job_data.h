#ifndef TENON_TESTS_SIMULATION_JOB_DATA_H_
#define TENON_TESTS_SIMULATION_JOB_DATA_H_

#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tenon/v1/task.pb.h"
#include "tests/simulation/model_job.h"
#include "tests/simulation/world.h"

namespace tenon::simulation {

// What the attempts of one job have really written, accepted or not.
class JobData {
 public:
  // One attempt's output to one shuffle.
  struct Blocks {
    std::string holder;
    uint32_t partitions = 0;
    // Each with its partition.
    std::vector<std::pair<uint32_t, Row>> rows;
    bool is_damaged = false;
  };
  // What a manifest leads to.
  struct Contents {
    struct Entry {
      uint32_t writer = 0;
      const Blocks* blocks = nullptr;
      Row row;
    };

    std::set<std::string> holders;
    std::map<uint32_t, std::vector<Entry>> by_partition;
  };

  JobData(const ModelJob& job, World& world) : job(job), plan(job.MakePlan()), world_(world) {}

  // Checks that each holder made the blocks that are ascribed to it. The answer is kept while the
  // manifest lives, since a large job has thousands of readers of the same one.
  const Contents& Open(const std::shared_ptr<const v1::Manifest>& manifest);

  // Adds the sizes and samples of what the result's attempt wrote to shuffles.
  void DescribeBlocks(v1::TaskResult& result) const;

  const ModelJob& job;
  const std::shared_ptr<const v1::Plan> plan;
  // By attempt and shuffle.
  std::map<std::pair<uint64_t, uint32_t>, Blocks> blocks;
  // By path, with the attempt that wrote each.
  std::map<std::string, std::pair<uint64_t, std::vector<Row>>> parts;

 private:
  World& world_;
  std::map<std::weak_ptr<const v1::Manifest>, Contents, std::owner_less<>> opened_;
};

std::string SortKey(const Row& row);

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_JOB_DATA_H_
