#include "core/storage/staged_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/storage/file_steps.h"
#include "core/storage/local_storage.h"
#include "core/storage/output_names.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;
using Code = absl::StatusCode;
using Kind = OutputTarget::Kind;
using testing::ElementsAre;
using testing::IsEmpty;

class StagedOutputTest : public testing::Test {
 protected:
  absl::StatusOr<OutputTarget> Resolve(const std::string& name) {
    return ResolveOutput(*storage_, working_directory_, name);
  }

  absl::StatusOr<std::unique_ptr<StagedOutput>> Begin(const std::string& name) {
    TENON_ASSIGN_OR_RETURN(const OutputTarget target, Resolve(name));
    options_.job_id = absl::StrCat(++jobs_);
    return StagedOutput::Begin(target, options_);
  }

  absl::StatusOr<StagedPart> Stage(const StagedOutput& output, const std::string& text) {
    const std::string path = absl::StrCat(output.staging_folder(), "/", text);
    TENON_ASSIGN_OR_RETURN(const auto file, storage_->Create(path, Durability::kUnsynced));
    TENON_RETURN_IF_ERROR(file->Append(text));
    TENON_RETURN_IF_ERROR(file->Close());
    return StagedPart{path, 1, text.size()};
  }

  absl::Status Write(const std::string& name, const std::vector<std::string>& texts) {
    TENON_ASSIGN_OR_RETURN(const auto output, Begin(name));
    std::vector<StagedPart> parts;
    for (const std::string& text : texts) {
      TENON_ASSIGN_OR_RETURN(parts.emplace_back(), Stage(*output, text));
    }
    TENON_RETURN_IF_ERROR(Stage(*output, "a losing attempt").status());
    return output->Commit(parts);
  }

  mode_t Mode(const std::string& name) { return Examine(folder_.Path(name))->st_mode & 0777; }

  // The claim inside "out", relative to the folder.
  std::string InnerClaim() {
    return ClaimPath(folder_.Path("out"), folder_.Path("out")).substr(folder_.path().size() + 1);
  }

  TempFolder folder_;
  std::string working_directory_ = folder_.path();
  std::unique_ptr<Storage> storage_ = NewLocalStorage();
  StagedOutput::Options options_{.durability = Durability::kUnsynced, .part_extension = ".csv"};
  int jobs_ = 0;
};

TEST_F(StagedOutputTest, ResolvesTargets) {
  fs::create_directory(folder_.Path("d"));
  fs::create_symlink("d/later", folder_.Path("link"));
  EXPECT_EQ(Resolve("")->kind, Kind::kStream);
  EXPECT_EQ(Resolve("/dev/null")->kind, Kind::kStream);
  EXPECT_EQ(Resolve("/dev/stdout")->kind, Kind::kStream);
  EXPECT_EQ(Resolve("d")->kind, Kind::kFolder);
  EXPECT_EQ(Resolve("new/")->kind, Kind::kFolder);
  EXPECT_EQ(Resolve("link")->kind, Kind::kFile);
  EXPECT_EQ(Resolve("link")->path, folder_.Path("d/later"));
  EXPECT_THAT(Resolve(folder_.Write("f", "") + "/"),
              FailsWith(Code::kFailedPrecondition, "Not a directory"));
}

TEST_F(StagedOutputTest, PublishesAFolderAndItsParentsOnlyAtCommit) {
  options_.durability = Durability::kSynced;
  ASSERT_OK(Begin("a/b/out/"));
  EXPECT_THAT(folder_.List(), IsEmpty());
  ASSERT_OK(Write("a/b/out/", {"one", "three"}));
  EXPECT_THAT(folder_.List(), ElementsAre("a"));
  EXPECT_THAT(folder_.List("a/b/out"), ElementsAre("_SUCCESS", "part-00000.csv", "part-00001.csv"));
  EXPECT_EQ(folder_.Read("a/b/out/part-00001.csv"), "three");
  EXPECT_EQ(folder_.Read("a/b/out/_SUCCESS"), R"({"parts": [
  {"name": "part-00000.csv", "rows": 1, "bytes": 3},
  {"name": "part-00001.csv", "rows": 1, "bytes": 5}
]}
)");
}

TEST_F(StagedOutputTest, OverwritesAFileAndKeepsItsMode) {
  ASSERT_OK(Write("out", {"old"}));
  chmod(folder_.Path("out").c_str(), 0640);
  EXPECT_THAT(Begin("out"), FailsWith(Code::kAlreadyExists, "--overwrite"));
  options_.overwrite = true;
  EXPECT_EQ(Examine((*Begin("out"))->staging_folder())->st_mode & 0077, 0U);
  ASSERT_OK(Write("out", {"new"}));
  EXPECT_EQ(folder_.Read("out"), "new");
  EXPECT_EQ(Mode("out"), 0640U);
  EXPECT_THAT(folder_.List(), ElementsAre("out"));
}

TEST_F(StagedOutputTest, OverwritesAFolderBySwapOrInPlace) {
  for (const bool in_place : {false, true}) {
    fs::remove_all(folder_.Path("out"));
    fs::create_directory(folder_.Path("out"));
    chmod(folder_.Path("out").c_str(), 0750);
    if (in_place) working_directory_ = folder_.Path("out");
    options_.overwrite = false;
    ASSERT_OK(Write(folder_.Path("out"), {"a", "b"}));
    chmod(folder_.Path("out/part-00001.csv").c_str(), 0600);
    folder_.Write("out/._SUCCESS.crc", "");
    const ino_t inode = Examine(folder_.Path("out"))->st_ino;

    options_.overwrite = true;
    ASSERT_OK(Write(folder_.Path("out"), {"new"}));
    EXPECT_THAT(folder_.List(), ElementsAre("out"));
    EXPECT_THAT(folder_.List("out"), ElementsAre("_SUCCESS", "part-00000.csv"));
    EXPECT_EQ(folder_.Read("out/part-00000.csv"), "new");
    EXPECT_EQ(Mode("out"), 0750U);
    EXPECT_EQ(Mode("out/part-00000.csv"), 0600U);
    EXPECT_EQ(Examine(folder_.Path("out"))->st_ino == inode, in_place);
  }
}

TEST_F(StagedOutputTest, NeverReplacesAnInputOrOtherFiles) {
  options_.overwrite = true;
  folder_.Write("keep/part-time.csv", "");
  EXPECT_THAT(Begin("keep"), FailsWith(Code::kAlreadyExists, "not job output"));
  fs::create_symlink(folder_.Write("out/part-00000", ""), folder_.Path("link"));
  fs::create_hard_link(folder_.Path("out/part-00000"), folder_.Path("twin"));
  options_.inputs = {folder_.Path("link")};
  for (const char* name : {"out", "link", "twin"}) {
    EXPECT_THAT(Begin(name), FailsWith(Code::kAlreadyExists, "never replaces an input"));
  }
}

TEST_F(StagedOutputTest, ChecksAgainAtCommit) {
  options_.overwrite = true;
  ASSERT_OK_AND_ASSIGN(auto output, Begin("out/"));
  ASSERT_OK_AND_ASSIGN(const StagedPart part, Stage(*output, "rows"));
  EXPECT_THAT(output->Commit({{part.path, 1, 5}}), FailsWith(Code::kDataLoss, "has 4 bytes"));
  folder_.Write("out/thesis", "");
  EXPECT_THAT(output->Commit({part}), FailsWith(Code::kAlreadyExists, "thesis"));
  output.reset();
  EXPECT_THAT(folder_.List(), ElementsAre("out"));
  EXPECT_THAT(folder_.List("out"), ElementsAre("thesis"));
}

TEST_F(StagedOutputTest, RefusesASecondJobWhereverTheFirstStages) {
  const auto is_busy = FailsWith(Code::kFailedPrecondition, "another job is writing");
  ASSERT_OK_AND_ASSIGN(const auto first, Begin("a/out/"));
  EXPECT_THAT(Begin("a/out/"), is_busy);
  fs::create_directories(folder_.Path("a/out"));
  EXPECT_THAT(Begin("a/out/"), is_busy);
  working_directory_ = folder_.Path("a/out");
  EXPECT_THAT(Begin("."), is_busy);
  EXPECT_OK(Stage(*first, "still mine"));
}

TEST_F(StagedOutputTest, ClearsWhatAKilledJobLeft) {
  EXPECT_EXIT(
      {
        const auto output = Begin("out/");
        if (Stage(**output, "half").ok()) raise(SIGKILL);
      },
      testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(folder_.List().size(), 1U);
  ASSERT_OK(Write("out/", {"whole"}));
  EXPECT_THAT(folder_.List(), ElementsAre("out"));
}

TEST_F(StagedOutputTest, FinishesAnInterruptedCommit) {
  const std::string ready = InnerClaim() + "/ready/";
  const std::string moving = InnerClaim() + "/moving/";
  // The new and the old files after each step.
  const std::vector<std::array<std::vector<std::string>, 2>> states = {
      {{{ready + "part-0", ready + "part-1", ready + "_SUCCESS"},
        {"out/part-0", "out/part-2", "out/_SUCCESS"}}},
      {{{ready + "part-0", ready + "part-1", ready + "_SUCCESS"}, {"out/part-2"}}},
      {{{"out/part-0", moving + "part-1", moving + "_SUCCESS"}, {}}},
      {{{"out/part-0", "out/part-1", moving + "_SUCCESS"}, {}}},
  };
  for (const auto& [new_files, old_files] : states) {
    fs::remove_all(folder_.Path("out"));
    for (const std::string& name : new_files) folder_.Write(name, "new");
    for (const std::string& name : old_files) folder_.Write(name, "old");
    EXPECT_THAT(Begin("out"), FailsWith(Code::kAlreadyExists, "Pass --overwrite"));
    ASSERT_THAT(folder_.List("out"), ElementsAre("_SUCCESS", "part-0", "part-1"));
    for (const std::string& name : folder_.List("out")) {
      EXPECT_EQ(folder_.Read("out/" + name), "new");
    }
  }
}

TEST_F(StagedOutputTest, StaysInsideTheRoots) {
  fs::create_directory(folder_.Path("root"));
  fs::create_symlink("../escaped", folder_.Path("root/link"));
  storage_ = *NewConfinedStorage({{folder_.Path("root")}, {}});
  for (const char* name : {"out/", "root/../out", "root/link", "root/no/../link", "/dev/null"}) {
    EXPECT_THAT(Resolve(name), FailsWith(Code::kPermissionDenied, "--root")) << name;
  }
  EXPECT_THAT(Resolve(""), FailsWith(Code::kInvalidArgument, "-o"));
  fs::remove(folder_.Path("root/link"));
  ASSERT_OK(Write("root", {"rows"}));
  EXPECT_THAT(folder_.List("root"), ElementsAre("_SUCCESS", "part-00000.csv"));
}

TEST_F(StagedOutputTest, AStreamWaitsForItsReaderUntilThatHasGone) {
  const auto old_handler = std::signal(SIGPIPE, SIG_IGN);
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_NONBLOCK), 0);
  const std::string bytes(3 << 20, 'x');
  ASSERT_OK_AND_ASSIGN(const auto stream,
                       OpenOutputStream(*Resolve(absl::StrCat("/dev/fd/", ends[1]))));
  std::thread reader([&] {
    std::string got(bytes.size(), '\0');
    std::ifstream(absl::StrCat("/dev/fd/", ends[0])).read(got.data(), got.size());
    EXPECT_TRUE(got == bytes);
  });
  EXPECT_OK(stream->Append(bytes));
  reader.join();
  close(ends[0]);
  EXPECT_THAT(stream->Append(bytes), FailsWith(Code::kCancelled, "has gone"));
  close(ends[1]);
  std::signal(SIGPIPE, old_handler);
}

}  // namespace
}  // namespace tenon
