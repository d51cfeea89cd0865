#include "coordinator/planner/explain.h"

#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "coordinator/planner/sizing.h"
#include "core/base/text.h"
#include "core/expr/syntax.h"
#include "core/join/sides.h"
#include "core/plan/footprint.h"

namespace tenon {
namespace {

std::string DescribeDelimiter(const v1::Dialect& dialect) {
  if (dialect.whitespace()) return "separated by blanks";
  if (dialect.delimiter().empty()) return "one column";
  if (dialect.delimiter() == ",") return "comma-separated";
  if (dialect.delimiter() == "\t") return "tab-separated";
  return absl::StrCat("separated by ", Quoted(dialect.delimiter()));
}

std::string DescribeSlot(const v1::Table& table, const v1::Scan::Slot& slot) {
  if (slot.has_origin()) return "line number";
  if (slot.has_column()) return Printable(table.columns(slot.column()));
  const v1::Scan::Run& run = slot.run();
  const std::string last = Printable(table.columns(run.first() + run.count() - 1));
  return absl::StrCat("[", Printable(table.columns(run.first())),
                      run.count() == 1 ? "" : " .. " + last, "]");
}

std::string DescribeJoin(const v1::HashJoin& join) {
  std::vector<std::string> parts;
  if (join.pairs()) parts.emplace_back("matching pairs");
  for (const int side : {kLeft, kRight}) {
    const v1::HashJoin::Alone alone = join.sides(side).alone();
    if (alone == v1::HashJoin::ALONE_NONE) continue;
    parts.push_back(absl::StrCat(alone == v1::HashJoin::ALONE_MATCHED ? "matched " : "unmatched ",
                                 kSideNames[side], " rows"));
  }
  return absl::StrJoin(parts, ", ");
}

void AppendPipeline(const v1::Dataflow& dataflow, const v1::Pipeline& pipeline, std::string& out) {
  const auto add = [&](const auto&... parts) { absl::StrAppend(&out, "     ", parts..., "\n"); };
  for (const v1::Step& step : pipeline.steps()) {
    if (step.has_filter()) add("keep rows where ", ToSql(step.filter().condition()));
    if (step.has_compute()) add("compute ", ToSql(step.compute()));
    if (step.watch_keys().drop_nulls()) add("drop rows with a null key");
  }
  if (pipeline.has_write()) {
    add(dataflow.output().target() == v1::TextOutput::TARGET_SHARED ? "write, taking turns"
                                                                    : "write a file for each task");
  }
  if (pipeline.has_shuffle()) add("pass on through shuffle ", pipeline.shuffle());
  if (!pipeline.has_join()) return;

  const v1::HashJoin& join = dataflow.joins(pipeline.join().join());
  const v1::HashJoin::Side& side = join.sides(pipeline.join().side());
  const absl::string_view name = kSideNames[pipeline.join().side()];
  if (IsStreamed(dataflow, pipeline.join())) {
    add("probe the broadcast table");
    AppendPipeline(dataflow, join.then(), out);
  } else if (side.broadcast()) {
    add("broadcast as the ", name, " side");
  } else {
    add("shuffle by key as the ", name, " side, into ",
        FormatCount(dataflow.shuffles(side.shuffle()).partitions(), "partition"));
  }
}

// Empty for a stage that will have no tasks.
std::string DescribeSource(const v1::Plan& plan, const v1::Stage& stage) {
  if (stage.has_scan()) {
    const v1::Table& table = plan.tables(stage.scan().table());
    std::vector<std::string> slots;
    for (const v1::Scan::Slot& slot : stage.scan().slots())
      slots.push_back(DescribeSlot(table, slot));
    const auto splits = std::ranges::count(plan.splits(), stage.scan().table(), &v1::Split::table);
    return absl::StrCat(Printable(table.name()), " in ", FormatCount(splits, "split"),
                        "\n     read ", slots.empty() ? "no columns" : absl::StrJoin(slots, ", "));
  }
  if (stage.has_read()) return absl::StrCat("shuffle ", stage.read().shuffle());
  const v1::HashJoin& join =
      plan.dataflow().joins(stage.has_reduce() ? stage.reduce() : stage.remainder());
  const std::optional<int> broadcast = BroadcastSide(join);
  if (stage.has_reduce())
    return broadcast.has_value() ? "" : "each partition, with a table of its smaller side";
  return broadcast.has_value()
             ? absl::StrCat("add up which ", kSideNames[*broadcast], " rows matched")
             : "";
}

}  // namespace

std::string DescribeDialect(const v1::Table& table) {
  std::vector<std::string> delimiters;
  for (const v1::Layout& layout : table.layouts()) {
    const std::string text = DescribeDelimiter(layout.dialect());
    if (std::ranges::find(delimiters, text) == delimiters.end()) delimiters.push_back(text);
  }
  return absl::StrCat(absl::StrJoin(delimiters, " or "), table.has_names() ? "" : ", no header",
                      table.files_size() > 1 ? ", " + FormatCount(table.files_size(), "file") : "");
}

std::string Explain(const v1::Plan& plan) {
  const v1::Dataflow& dataflow = plan.dataflow();
  std::string out;
  for (const v1::Table& table : plan.tables()) {
    const std::optional<uint64_t> bytes = BytesOf(table);
    absl::StrAppend(&out, "input: ", Printable(table.name()), " (",
                    bytes.has_value() ? FormatBytes(*bytes) : "a stream", ", ",
                    DescribeDialect(table), ", ", FormatCount(table.columns_size(), "column"),
                    ")\n");
  }
  for (const v1::HashJoin& join : dataflow.joins()) {
    absl::StrAppend(&out, "result: ", DescribeJoin(join), "\n");
    if (const std::optional<int> side = BroadcastSide(join)) {
      absl::StrAppend(&out, "strategy: broadcast the ", kSideNames[*side],
                      " side, unless it proves too big\n");
    } else {
      out += "strategy: shuffle both sides\n";
    }
  }
  int number = 0;
  for (const v1::Stage& stage : dataflow.stages()) {
    const std::string source = DescribeSource(plan, stage);
    if (source.empty()) continue;
    absl::StrAppend(&out, "\n", ++number, ". ", stage.name(), ": ", source, "\n");
    for (const v1::Pipeline& pipeline : stage.pipelines()) AppendPipeline(dataflow, pipeline, out);
    if (stage.has_reduce()) AppendPipeline(dataflow, dataflow.joins(stage.reduce()).then(), out);
    if (stage.has_remainder()) {
      const v1::HashJoin& join = dataflow.joins(stage.remainder());
      if (join.sides(*BroadcastSide(join)).alone() != v1::HashJoin::ALONE_NONE) {
        AppendPipeline(dataflow, join.then(), out);
      }
    }
  }
  return out;
}

}  // namespace tenon
