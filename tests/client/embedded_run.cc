#include "tests/client/embedded_run.h"

#include "core/storage/local_storage.h"
#include "tests/client/sqlite_oracle.h"
#include "tests/support/status_matchers.h"

namespace tenon {

absl::StatusOr<EmbeddedResult> RunInFolder(const TempFolder& folder, EmbeddedJob job) {
  const bool has_parts = job.planned.target.kind == OutputTarget::Kind::kFolder;
  std::vector<std::string> names = folder.List();
  names.emplace_back("out");
  TENON_ASSIGN_OR_RETURN(const v1::Report report,
                         RunEmbedded(*NewLocalStorage(), std::move(job), folder.path(),
                                     [](const v1::JobStatus&) { return true; }));
  EXPECT_THAT(folder.List(), testing::UnorderedElementsAreArray(names));

  std::string text = has_parts ? "" : folder.Read("out");
  for (const std::string& name : has_parts ? folder.List("out") : std::vector<std::string>()) {
    if (name != "_SUCCESS") text += folder.Read("out/" + name);
  }
  EXPECT_EQ(report.output_bytes(), text.size());
  return EmbeddedResult{report, SplitLines(text)};
}

}  // namespace tenon
