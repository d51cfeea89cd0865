#include <algorithm>

#include "absl/strings/str_cat.h"
#include "coordinator/planner/dataflow_builder.h"
#include "coordinator/planner/side_layout.h"
#include "coordinator/planner/sizing.h"
#include "core/format/describe_table.h"
#include "core/storage/local_storage.h"
#include "tests/client/embedded_run.h"
#include "tests/client/random_join.h"
#include "tests/support/status_matchers.h"
#include "tests/support/test_context.h"

namespace tenon {
namespace {

constexpr uint32_t kOrders = 0;
constexpr uint32_t kCustomers = 1;
constexpr uint32_t kProducts = 2;

void SetSink(uint32_t join, uint32_t side, const std::vector<uint32_t>& slots,
             v1::Pipeline& pipeline) {
  pipeline.mutable_slots()->Assign(slots.begin(), slots.end());
  pipeline.mutable_join()->set_join(join);
  pipeline.mutable_join()->set_side(side);
}

// (orders FULL JOIN customers) FULL JOIN products. Each argument is the side to broadcast, or -1.
v1::Dataflow ThreeWayDataflow(int first_broadcast, int second_broadcast) {
  v1::Dataflow dataflow;
  dataflow.mutable_output()->set_delimiter(",");
  AddJoin(v1::Join::KIND_FULL,
          {{{kOrders, 3, first_broadcast == 0}, {kCustomers, 2, first_broadcast == 1}}}, 3,
          dataflow);
  AddJoin(v1::Join::KIND_FULL,
          {{{kOrders, 3, second_broadcast == 0}, {kProducts, 2, second_broadcast == 1}}}, 2,
          dataflow);

  const auto add_scan = [&](uint32_t table, uint32_t join, uint32_t side) {
    // The key, any other key, and the last column as rendered text.
    ScanSlots scan(table);
    std::vector<uint32_t> slots = {scan.Column(0)};
    if (table == kOrders) slots.push_back(scan.Column(1));
    slots.push_back(scan.Run(slots.size(), 1));
    SetSink(join, side, slots, *AddScanStage("scan", scan.scan(), dataflow).add_pipelines());
  };
  add_scan(kCustomers, 0, 1);
  add_scan(kProducts, 1, 1);
  add_scan(kOrders, 0, 0);

  // Its rows are customer, product, order, customer, name. They go on keyed by product.
  SetSink(1, 0, {1, 2, 4}, *dataflow.mutable_joins(0)->mutable_then());
  AddJoinStages(0, dataflow);
  // Its rows are product, order, name, product, title.
  v1::Pipeline& last = *dataflow.mutable_joins(1)->mutable_then();
  for (const uint32_t slot : {1, 2, 4}) {
    last.add_slots(slot);
    last.mutable_write()->add_run_columns(1);
  }
  AddJoinStages(1, dataflow);
  return dataflow;
}

void AddTable(const std::string& name, const std::vector<std::string>& columns, uint64_t row_count,
              Random& random, const TempFolder& folder, SqliteOracle& oracle, v1::Plan& plan) {
  std::vector<Row> rows(row_count);
  std::string text = ToLine({columns.begin(), columns.end()}, ",");
  for (Row& row : rows) {
    while (row.size() + 1 < columns.size())
      row.push_back(random.OneIn(10) ? Value() : absl::StrCat(random.Below(15)));
    row.emplace_back(absl::StrCat(name, ", number ", random.Below(1000)));
    text += ToLine(row, ",");
  }
  oracle.AddTable(name, columns, rows);
  v1::Read read;
  read.set_path(folder.Write(name + ".csv", text));
  ASSERT_OK_AND_ASSIGN(*plan.add_tables(), DescribeTable(*NewLocalStorage(), read, {}));
  ASSERT_OK(AddSplits(plan.tables_size() - 1, 150, plan));
}

TEST(ThreeInputs, AHandBuiltPlanAgreesWithSqliteUnderEveryStrategy) {
  for (uint64_t seed = 0; seed < SeedCount(90); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TempFolder folder;
    SqliteOracle oracle;
    EmbeddedJob job = {.budget = seed % 2 == 0 ? RoomyBudget() : MakeTinyBudget(random)};
    job.output.set_no_sync(true);
    v1::Plan& plan = job.planned.plan;
    AddTable("orders", {"customer", "product", "item"}, 60, random, folder, oracle, plan);
    AddTable("customers", {"id", "name"}, 12, random, folder, oracle, plan);
    AddTable("products", {"id", "title"}, 9, random, folder, oracle, plan);
    *plan.mutable_dataflow() =
        ThreeWayDataflow(static_cast<int>(seed % 3) - 1, static_cast<int>(seed / 3 % 3) - 1);
    *plan.mutable_capacity() = CapacityOf(job.budget);
    job.planned.target = {OutputTarget::Kind::kFolder, folder.Path("out"), "out"};
    ASSERT_OK_AND_ASSIGN(const EmbeddedResult result, RunInFolder(folder, std::move(job)));

    std::vector<std::string> expected;
    for (const Row& row : oracle.Query(
             "SELECT item, name, title FROM orders FULL JOIN customers c ON customer = c.id "
             "FULL JOIN products p ON product = p.id")) {
      expected.push_back(ToLine(row, ","));
    }
    ASSERT_GE(expected.size(), 60U);
    std::vector<std::string> lines = result.lines;
    std::ranges::sort(lines);
    std::ranges::sort(expected);
    ASSERT_EQ(lines, expected);
  }
}

}  // namespace
}  // namespace tenon
