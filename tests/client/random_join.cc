#include "tests/client/random_join.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/support/test_context.h"

namespace tenon {
namespace {

Value RandomKey(Random& random, uint64_t distinct, bool has_hot_key) {
  if (has_hot_key && random.OneIn(2)) return "hot";
  if (random.OneIn(10)) return std::nullopt;
  const uint64_t key = random.Below(distinct);
  const std::array<std::string, 6> forms = {"",     "0",  "-", "a key of more than sixteen bytes ",
                                            "k,\"", "é\n"};
  return absl::StrCat(forms[key % forms.size()], 1 + key / forms.size() * 7);
}

Value RandomText(Random& random) {
  if (random.OneIn(8)) return std::nullopt;
  if (random.OneIn(20)) return std::string(250 + random.Below(10), 'w');
  return random.Pick({"plain", "b", "x,y", "tab\there", "say \"hi\"", "\"", "two\nlines", "苹果",
                      "cr\r\nlf", "x\n1,a,5,looks like a row\n", ",\n,\n", "a::b"});
}

std::vector<Row> RandomTable(Random& random, uint64_t distinct) {
  std::vector<Row> rows(random.Pick({0, 1, 2, 7, 25, 25, 70}));
  const bool has_hot_key = random.OneIn(3);
  for (Row& row : rows) {
    // The third is never null, as a row of nulls would be blank.
    row = {RandomKey(random, distinct, has_hot_key),
           random.OneIn(10) ? Value() : random.Pick({"a", "b"}), absl::StrCat(random.Below(20)),
           RandomText(random)};
  }
  return rows;
}

std::string Save(const std::vector<Row>& rows, const std::string& delimiter, Random& random) {
  const bool quotes_all = random.OneIn(5);
  const bool has_bare_quotes = random.OneIn(2);
  const std::string line_end = random.Pick({"\n", "\n", "\r\n"});
  std::string text = absl::StrJoin(RandomJoinColumns(), delimiter) + line_end;
  for (const Row& row : rows) {
    const auto quote = [](std::string* out, const Value& value) {
      *out += "\"" + absl::StrReplaceAll(value.value_or(""), {{"\"", "\"\""}}) + "\"";
    };
    std::string line =
        quotes_all ? absl::StrJoin(row, delimiter, quote) + "\n" : ToLine(row, delimiter);
    line.pop_back();
    // Quotes inside a field need no quoting, and they mislead the guess at where a split starts.
    if (has_bare_quotes) line = absl::StrReplaceAll(line, {{R"("say ""hi""")", R"(say "hi")"}});
    text += line + line_end;
  }
  if (random.OneIn(4)) text.resize(text.size() - line_end.size());
  return text;
}

// As one file, or as a folder of several.
void AddInput(const std::string& name, const std::vector<Row>& rows, Random& random,
              const TempFolder& folder, v1::Read& read) {
  const std::string delimiter = random.Pick({",", ",", ",", "\t", "::"});
  read.set_path(name);
  read.mutable_options()->set_delimiter(delimiter);
  if (!random.OneIn(4)) {
    folder.Write(name, Save(rows, delimiter, random));
    return;
  }
  for (size_t part = 0; part < 4; ++part) {
    const std::vector<Row> some(rows.begin() + rows.size() * part / 4,
                                rows.begin() + rows.size() * (part + 1) / 4);
    folder.Write(absl::StrCat(name, "/", part), Save(some, delimiter, random));
  }
}

bool SeesRight(const RandomJoin& join) {
  return join.kind != v1::Join::KIND_SEMI && join.kind != v1::Join::KIND_ANTI;
}

v1::Relation& AddSelect(Random& random, RandomJoin& join, v1::Relation& node) {
  if (random.OneIn(2)) {
    join.select =
        SeesRight(join)
            ? random.Pick({"r.v, l.k", "l.v", "l.*, r.*", "l.n + r.n, r.j, r.n, l.v || r.v"})
            : random.Pick({"l.v", "l.n * 2, l.k, l.j"});
    node.mutable_project()->set_select_list(join.select);
    return *node.mutable_project()->mutable_input();
  }
  std::vector<std::string> left;
  std::vector<std::string> right;
  for (const std::string& column : RandomJoinColumns()) {
    const bool is_key = std::ranges::count(join.keys, column) != 0;
    left.push_back(is_key && SeesRight(join)
                       ? absl::StrCat("coalesce(l.", column, ", r.", column, ")")
                       : "l." + column);
    if (!is_key && SeesRight(join)) right.push_back(", r." + column);
  }
  join.select = absl::StrJoin(left, ", ") + absl::StrJoin(right, "");
  return node;
}

v1::Relation& AddWhere(Random& random, RandomJoin& join, v1::Relation& node) {
  if (!random.OneIn(3)) return node;
  std::vector<std::string> terms;
  if (random.OneIn(2))
    terms.push_back(join.side_conditions[0] = random.Pick({"l.n + 0 > 4", "l.v IS NULL"}));
  if (SeesRight(join) && random.OneIn(2)) {
    terms.push_back(join.side_conditions[1] = random.Pick({"r.j = 'a'", "r.n IS NULL"}));
  }
  if (SeesRight(join) && random.OneIn(2)) terms.emplace_back("(l.n + 0 < r.n + 0 OR r.v IS NULL)");
  if (terms.empty()) return node;
  join.condition = absl::StrJoin(terms, " AND ");
  node.mutable_filter()->set_condition(join.condition);
  return *node.mutable_filter()->mutable_input();
}

}  // namespace

RandomJoin MakeRandomJoin(Random& random, const TempFolder& folder) {
  RandomJoin join;
  join.kind = static_cast<v1::Join::Kind>(random.Below(v1::Join::Kind_ARRAYSIZE));
  if (join.kind != v1::Join::KIND_CROSS) join.keys = {"k"};
  if (join.kind != v1::Join::KIND_CROSS && random.OneIn(3)) join.keys.emplace_back("j");
  join.sort = random.OneIn(3);

  v1::Join& tree =
      *AddWhere(random, join, AddSelect(random, join, *join.spec.mutable_query())).mutable_join();
  tree.set_kind(join.kind);
  tree.set_sort(join.sort);
  tree.set_strategy(static_cast<v1::Join::Strategy>(random.Below(v1::Join::Strategy_ARRAYSIZE)));
  for (const std::string& name : join.keys) {
    v1::Join::Key& key = *tree.add_keys();
    key.set_left(name);
    key.set_right(name);
  }

  const auto distinct = random.Pick<uint64_t>({2, 12, 60});
  join.tables = {RandomTable(random, distinct), RandomTable(random, distinct)};
  AddInput("l", join.tables[0], random, folder, *tree.mutable_left()->mutable_read());
  if (random.OneIn(8)) {
    join.tables[1] = join.tables[0];
    *tree.mutable_right() = tree.left();
  } else {
    AddInput("r", join.tables[1], random, folder, *tree.mutable_right()->mutable_read());
  }

  join.spec.set_working_directory(folder.path());
  join.spec.mutable_output()->set_path(random.OneIn(2) ? "out" : "out/");
  join.spec.mutable_output()->set_delimiter(random.Pick({",", ",", "\t", "::"}));
  join.spec.mutable_output()->set_no_header(true);
  join.spec.mutable_output()->set_no_sync(true);
  const bool is_short = join.tables[0].size() + join.tables[1].size() < 20;
  join.spec.mutable_tuning()->set_split_bytes(
      random.Pick({0, is_short ? 1 : 23, is_short ? 3 : 60, 200}));
  join.spec.mutable_tuning()->set_partitions(random.Pick({0, 1, 2, 7}));
  return join;
}

Budget MakeTinyBudget(Random& random) {
  Budget budget = RoomyBudget();
  budget.threads = 1 + random.Below(3);
  budget.task_bytes = random.Pick({100, 400, 2000});
  budget.broadcast_bytes = budget.tables_bytes = budget.threads * budget.task_bytes;
  budget.max_segment_bytes = random.Pick({128, 512, 4096});
  budget.held_output_bytes = random.Pick({0, 1000});
  budget.large_row_bytes = random.Pick<uint64_t>({100, budget.large_row_bytes});
  budget.always_spill = random.OneIn(2);
  return budget;
}

}  // namespace tenon
