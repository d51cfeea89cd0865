#ifndef TENON_COORDINATOR_SCHEDULER_STAGE_GRAPH_H_
#define TENON_COORDINATOR_SCHEDULER_STAGE_GRAPH_H_

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "coordinator/scheduler/shuffle_ledger.h"
#include "core/plan/footprint.h"
#include "tenon/v1/plan.pb.h"

namespace tenon {

// A job's dataflow as measurements revise it, and which of its stages feed which.
class StageGraph {
 public:
  // `plan` must outlive it.
  explicit StageGraph(const v1::Plan& plan);

  const v1::Dataflow& dataflow() const { return dataflow_; }
  uint32_t stages() const { return footprints_.size(); }
  const Footprint& footprint(uint32_t stage) const { return footprints_[stage]; }

  // In the order of the shuffle's manifest.
  const std::vector<uint32_t>& writers_of(uint32_t shuffle) const { return writers_[shuffle]; }

  // Whether `test` holds for every stage that writes a shuffle that `stage` reads.
  bool AllFeeders(uint32_t stage, absl::FunctionRef<bool(uint32_t)> test) const;

  // Decides each broadcast whose side is now measured: it stands, or becomes a shuffle. No stage
  // whose footprint this changes can have started, as they all wait for that side.
  void DecideBroadcasts(absl::Span<const ShuffleLedger> ledgers,
                        absl::FunctionRef<bool(uint32_t)> is_measured);

  // Of the broadcast tables that a stage probes, as far as they are decided.
  uint64_t BytesHeldBy(uint32_t stage) const;

  void SetPartitions(uint32_t shuffle, uint32_t partitions) {
    dataflow_.mutable_shuffles(shuffle)->set_partitions(partitions);
  }

 private:
  void Trace();
  uint64_t BytesHeldBeside(uint32_t join) const;

  const v1::Plan& plan_;
  v1::Dataflow dataflow_;
  std::vector<Footprint> footprints_;
  std::vector<std::vector<uint32_t>> writers_;
  // By join, once its broadcast stands.
  std::vector<std::optional<uint64_t>> table_bytes_;
};

}  // namespace tenon

#endif  // TENON_COORDINATOR_SCHEDULER_STAGE_GRAPH_H_
