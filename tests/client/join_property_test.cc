#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/storage/local_storage.h"
#include "tests/client/embedded_run.h"
#include "tests/client/random_join.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_context.h"

namespace tenon {
namespace {

using Kind = v1::Join::Kind;

bool IsSemiOrAnti(Kind kind) { return kind == v1::Join::KIND_SEMI || kind == v1::Join::KIND_ANTI; }

std::string KeysMatch(const RandomJoin& join) {
  std::string sql = "1";
  for (const std::string& key : join.keys) absl::StrAppend(&sql, " AND l.", key, " = r.", key);
  return sql;
}

std::string OrderOf(const RandomJoin& join) {
  std::string sql;
  for (const std::string& key : join.sort ? join.keys : std::vector<std::string>()) {
    const std::string value =
        IsSemiOrAnti(join.kind) ? "l." + key : absl::StrCat("coalesce(l.", key, ", r.", key, ")");
    // Numbers by value, then other text, then nulls; and ties by bytes.
    absl::StrAppendFormat(
        &sql,
        "%1$s IS NULL, %1$s GLOB '*[^0-9-]*', iif(%1$s GLOB '*[^0-9-]*', 0, %1$s + 0), %1$s, ",
        value);
  }
  return sql + (IsSemiOrAnti(join.kind) ? "l.rowid" : "l.rowid NULLS LAST, r.rowid");
}

std::vector<std::string> ExpectedLines(const RandomJoin& join, SqliteOracle& oracle) {
  const std::array<const char*, 7> words = {"INNER", "LEFT", "RIGHT", "FULL", "", "NOT", "INNER"};
  const std::string rows =
      IsSemiOrAnti(join.kind)
          ? absl::StrCat("l WHERE ", words[join.kind], " EXISTS (SELECT 1 FROM r WHERE ",
                         KeysMatch(join), ") AND ")
          : absl::StrCat("l ", words[join.kind], " JOIN r ON ", KeysMatch(join), " WHERE ");
  std::vector<std::string> lines;
  for (const Row& row : oracle.Query(absl::StrCat("SELECT ", join.select, " FROM ", rows,
                                                  join.condition, " ORDER BY ", OrderOf(join)))) {
    lines.push_back(ToLine(row, join.spec.output().delimiter()));
  }
  return lines;
}

void CheckCounts(const RandomJoin& join, SqliteOracle& oracle, const v1::Report& report) {
  const std::array<std::string, 2> names = {"l", "r"};
  std::array<std::string, 2> kept;
  for (const int side : {0, 1}) {
    const bool is_padded = join.kind == v1::Join::KIND_FULL ||
                           join.kind == (side == 0 ? v1::Join::KIND_RIGHT : v1::Join::KIND_LEFT);
    kept[side] = names[side] + " WHERE " + (is_padded ? "1" : join.side_conditions[side]);
  }
  for (const int side : {0, 1}) {
    SCOPED_TRACE(names[side]);
    const v1::Report::Side& counts = side == 0 ? report.left() : report.right();
    const uint64_t kept_rows = oracle.Count(kept[side]);
    const uint64_t matched = oracle.Count(absl::StrCat(
        kept[side], " AND EXISTS (SELECT 1 FROM ", kept[1 - side], " AND ", KeysMatch(join), ")"));
    std::string has_null_key = "0";
    for (const std::string& key : join.keys)
      absl::StrAppend(&has_null_key, " OR ", key, " IS NULL");
    EXPECT_EQ(counts.rows(), join.tables[side].size());
    EXPECT_EQ(counts.filtered(), join.tables[side].size() - kept_rows);
    EXPECT_EQ(counts.matched(), matched);
    EXPECT_EQ(counts.unmatched(), kept_rows - matched);
    EXPECT_EQ(counts.null_keys(),
              oracle.Count(absl::StrCat(kept[side], " AND (", has_null_key, ")")));
  }
}

// Compares random joins with SQLite. Returns, for each rare path, the kinds of join that took it.
std::map<std::string, std::set<Kind>> CheckRandomJoins(uint64_t seeds, bool with_tiny_budgets) {
  std::map<std::string, std::set<Kind>> paths;
  for (uint64_t seed = 0; seed < seeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    Random random(seed);
    const TempFolder folder;
    const RandomJoin join = MakeRandomJoin(random, folder);
    EmbeddedJob job = {.output = join.spec.output(),
                       .budget = with_tiny_budgets ? MakeTinyBudget(random) : RoomyBudget()};
    absl::StatusOr<PlannedJob> planned =
        PlanJob(*NewLocalStorage(), join.spec, CapacityOf(job.budget),
                random.OneIn(4) ? Placement::kCluster : Placement::kEmbedded);
    EXPECT_OK(planned);
    job.planned = std::move(planned).value();
    const bool plans_right_broadcast = job.planned.plan.dataflow().joins(0).sides(1).broadcast();
    absl::StatusOr<EmbeddedResult> result = RunInFolder(folder, std::move(job));
    EXPECT_OK(result);
    const v1::Report& report = result.value().report;

    SqliteOracle oracle;
    oracle.AddTable("l", RandomJoinColumns(), join.tables[0]);
    oracle.AddTable("r", RandomJoinColumns(), join.tables[1]);
    std::vector<std::string> expected = ExpectedLines(join, oracle);
    if (!join.sort && (!plans_right_broadcast || report.broadcast_abandoned())) {
      std::ranges::sort(expected);
      std::ranges::sort(result->lines);
    }
    EXPECT_EQ(result->lines, expected);
    EXPECT_EQ(report.output_rows(), expected.size());
    CheckCounts(join, oracle, report);

    const std::map<std::string, bool> taken = {
        {report.strategy(), true},
        {"left broadcast", report.strategy() == "broadcast" && !plans_right_broadcast},
        {"wrong guess", report.split_reruns() != 0},
        {"spill", report.spill_bytes() != 0},
        {"abandoned broadcast", report.broadcast_abandoned()},
        {"slices", report.sliced_partitions() != 0},
        {"resplit", report.resplits() != 0},
        {"pieces", report.piecewise_joins() != 0},
        {"sort runs", report.sort_runs() != 0}};
    for (const auto& [path, was_taken] : taken) {
      if (was_taken) paths[path].insert(join.kind);
    }
  }
  return paths;
}

TEST(JoinProperty, AgreesWithSqlite) {
  auto paths = CheckRandomJoins(SeedCount(700), /*with_tiny_budgets=*/false);
  for (const char* path : {"broadcast", "shuffle", "wrong guess", "slices"}) {
    EXPECT_EQ(paths[path].size(), 7U) << path;
  }
}

TEST(JoinProperty, AgreesWithSqliteWhenNothingFits) {
  auto paths = CheckRandomJoins(SeedCount(1000), /*with_tiny_budgets=*/true);
  for (const char* path : {"left broadcast", "spill", "abandoned broadcast", "slices", "resplit",
                           "pieces", "sort runs"}) {
    EXPECT_EQ(paths[path].size(), 7U) << path;
  }
}

}  // namespace
}  // namespace tenon
