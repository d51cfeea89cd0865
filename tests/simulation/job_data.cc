#include "tests/simulation/job_data.h"

namespace tenon::simulation {

std::string SortKey(const Row& row) { return absl::StrCat(row.Hash() % 1000); }

const JobData::Contents& JobData::Open(const std::shared_ptr<const v1::Manifest>& manifest) {
  std::erase_if(opened_, [](const auto& entry) { return entry.first.expired(); });
  const auto [entry, is_new] = opened_.try_emplace(manifest);
  Contents& contents = entry->second;
  for (int writer = 0; is_new && writer < manifest->attempts_size(); ++writer) {
    if (manifest->attempts(writer) == 0) continue;
    const std::string& holder = manifest->holders(manifest->attempt_holders(writer)).worker_id();
    const auto found = blocks.find({manifest->attempts(writer), manifest->shuffle()});
    if (!world_.Require(found != blocks.end() && found->second.holder == holder,
                        "a manifest names blocks that ", holder, " never had")) {
      break;
    }
    contents.holders.insert(holder);
    for (const auto& [partition, row] : found->second.rows) {
      contents.by_partition[partition].push_back(
          {static_cast<uint32_t>(writer), &found->second, row});
    }
  }
  return contents;
}

void JobData::DescribeBlocks(v1::TaskResult& result) const {
  for (auto entry = blocks.lower_bound({result.attempt(), 0});
       entry != blocks.end() && entry->first.first == result.attempt(); ++entry) {
    const uint32_t shuffle = entry->first.second;
    const bool is_sampled =
        plan->dataflow().shuffles(shuffle).partitioning() == v1::Shuffle::PARTITIONING_SAMPLED;
    std::vector<uint64_t> sizes(entry->second.partitions);
    v1::ShuffleOutput& output = *result.add_shuffles();
    output.set_shuffle(shuffle);
    output.mutable_rows()->Add(sizes.begin(), sizes.end());
    output.mutable_bytes()->Add(sizes.begin(), sizes.end());
    for (const auto& [partition, row] : entry->second.rows) {
      output.set_rows(partition, output.rows(partition) + 1);
      output.set_bytes(partition, output.bytes(partition) + job.row_bytes);
      if (!is_sampled) continue;
      v1::ShuffleOutput::Sample& sample = *output.add_samples();
      sample.set_key(SortKey(row));
      sample.set_bytes(job.row_bytes);
    }
  }
}

}  // namespace tenon::simulation
