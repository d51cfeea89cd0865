#ifndef TENON_TESTS_CLIENT_RANDOM_JOIN_H_
#define TENON_TESTS_CLIENT_RANDOM_JOIN_H_

#include <array>
#include <string>
#include <vector>

#include "core/memory/budget.h"
#include "tenon/v1/job.pb.h"
#include "tests/client/sqlite_oracle.h"
#include "tests/support/random.h"
#include "tests/support/temp_folder.h"

namespace tenon {

// Two tables, l and r, with the columns k, j, n and v; and a job that joins them.
struct RandomJoin {
  std::array<std::vector<Row>, 2> tables;
  v1::JobSpec spec;

  v1::Join::Kind kind = v1::Join::KIND_INNER;
  std::vector<std::string> keys;
  bool sort = false;
  // In SQLite's dialect. `side_conditions` are the terms of `condition` about one side alone.
  std::string select;
  std::string condition = "1";
  std::array<std::string, 2> side_conditions = {"1", "1"};
};

inline std::vector<std::string> RandomJoinColumns() { return {"k", "j", "n", "v"}; }

// Writes its inputs in `folder`. The output is to be "out" there.
RandomJoin MakeRandomJoin(Random& random, const TempFolder& folder);

// So little for each task that a few rows spill, split again, and join and sort in pieces.
Budget MakeTinyBudget(Random& random);

}  // namespace tenon

#endif  // TENON_TESTS_CLIENT_RANDOM_JOIN_H_
