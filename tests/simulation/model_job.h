#ifndef TENON_TESTS_SIMULATION_MODEL_JOB_H_
#define TENON_TESTS_SIMULATION_MODEL_JOB_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "tenon/v1/job.pb.h"
#include "tenon/v1/plan.pb.h"

namespace tenon::simulation {

// A row is only its identity: where it lies, and which side of the join it has entered.
struct Row {
  uint32_t table = 0;
  uint32_t file = 0;
  uint32_t number = 0;
  uint8_t side = 0;
  // Made up by a scan that started inside a quoted field.
  bool is_false = false;

  auto operator<=>(const Row&) const = default;

  uint64_t Hash() const;
  bool has_match() const { return Hash() % 3 == 0; }
};

inline constexpr uint32_t kUsualFileRows = 32;

// Every file has a header of two lines, and every fifth row takes two lines.
inline constexpr uint64_t kHeaderBytes = 10;
inline constexpr uint64_t kHeaderLines = 2;
inline uint64_t LinesBefore(uint64_t row) { return row + row / 5; }

// A join of made-up files. It outputs each row of an outer side once, whatever its strategy, so the
// right answer is known without running anything.
struct ModelJob {
  std::string id = "job";
  absl::Duration submitted_after;

  v1::Join::Kind kind = v1::Join::KIND_FULL;
  // The rows in each file of each table. With one table, it is a self-join.
  std::vector<std::vector<uint32_t>> tables;
  std::optional<int> broadcast_side;
  uint64_t max_broadcast_bytes = UINT64_MAX;
  // For a self-join under a broadcast: one scan and a gather, as for a pipe.
  bool scans_once = false;
  bool sorts = false;
  bool gathers = false;

  uint64_t row_bytes = 100;
  uint64_t split_bytes = 100;
  uint32_t partitions = 1;
  // The slots that the planner saw.
  uint32_t planned_slots = 1;
  absl::Duration task_time = absl::Seconds(1);

  // The share of left rows that have the same key.
  uint32_t hot_percent = 0;
  // The share of splits whose first row cannot be guessed.
  uint32_t misleading_percent = 0;
  std::optional<Row> bad_row;

  uint32_t TableOf(int side) const { return tables.size() == 1 ? 0 : side; }
  std::shared_ptr<const v1::Plan> MakePlan() const;
};

std::string FileName(uint32_t table, uint32_t file);

inline constexpr uint64_t kBroadcastBytes = uint64_t{1} << 40;

}  // namespace tenon::simulation

#endif  // TENON_TESTS_SIMULATION_MODEL_JOB_H_
