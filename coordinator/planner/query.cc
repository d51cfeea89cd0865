#include "coordinator/planner/query.h"

#include "absl/strings/str_cat.h"
#include "core/base/status.h"

namespace tenon {
namespace {

template <typename T>
absl::StatusOr<T> NameOption(absl::string_view option, absl::StatusOr<T> parsed) {
  if (parsed.ok()) return parsed;
  return absl::InvalidArgumentError(absl::StrCat(option, ":", parsed.status().message()));
}

absl::Status CheckJoin(const v1::Join& join) {
  if (!v1::Join::Kind_IsValid(join.kind()) || !v1::Join::Strategy_IsValid(join.strategy())) {
    return absl::InvalidArgumentError("unknown join kind or strategy");
  }
  if (join.kind() == v1::Join::KIND_CROSS && join.keys_size() != 0) {
    return absl::InvalidArgumentError("a cross join has no keys\n  Leave out --on.");
  }
  if (join.kind() != v1::Join::KIND_CROSS && join.keys_size() == 0) {
    return absl::InvalidArgumentError(
        "a join needs keys\n  Name them with --on, or pass --how cross for every pair of rows.");
  }
  for (const v1::Join::Key& key : join.keys()) {
    if (key.left().empty() || key.right().empty()) {
      return absl::InvalidArgumentError("a key has no name\n  Write --on NAME or --on LEFT=RIGHT.");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Query> ParseQuery(const v1::Relation& tree) {
  Query query;
  const v1::Relation* node = &tree;
  if (node->has_project()) {
    TENON_ASSIGN_OR_RETURN(query.select,
                           NameOption("--select", ParseSelectList(node->project().select_list())));
    node = &node->project().input();
  }
  if (node->has_filter()) {
    TENON_ASSIGN_OR_RETURN(query.condition,
                           NameOption("--where", ParseExpression(node->filter().condition())));
    node = &node->filter().input();
  }
  query.join = &node->join();
  if (!query.join->left().has_read() || !query.join->right().has_read()) {
    return absl::InvalidArgumentError(
        "the query must be a Join of two Reads, optionally under a Filter and then a Project");
  }
  TENON_RETURN_IF_ERROR(CheckJoin(*query.join));
  query.reads = {&query.join->left().read(), &query.join->right().read()};
  return query;
}

}  // namespace tenon
