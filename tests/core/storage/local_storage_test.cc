#include "core/storage/local_storage.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "absl/strings/str_cat.h"
#include "core/storage/local_files.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace tenon {
namespace {

namespace fs = std::filesystem;
using Code = absl::StatusCode;
using testing::UnorderedElementsAre;

// The bytes, or the error's message.
std::string Read(ReadableFile& file, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  const absl::StatusOr<size_t> got = file.Read(offset, bytes.data(), size, nullptr);
  return got.ok() ? bytes.substr(0, *got) : std::string(got.status().message());
}

class LocalStorageTest : public testing::Test {
 protected:
  std::string Fifo(absl::string_view name) {
    TENON_CHECK(mkfifo(folder_.Path(name).c_str(), 0600) == 0);
    return folder_.Path(name);
  }

  TempFolder folder_;
  std::unique_ptr<Storage> storage_ = NewLocalStorage();
};

TEST_F(LocalStorageTest, WritesListsAndReads) {
  const std::string path = folder_.Path("a");
  ASSERT_OK_AND_ASSIGN(const auto writer, storage_->Create(path, Durability::kSynced));
  ASSERT_OK(writer->Append(std::string(5 << 20, 'x')));
  ASSERT_OK(writer->Append("end"));
  ASSERT_OK(writer->Close());
  EXPECT_FALSE(storage_->Create(path, Durability::kSynced).ok());

  EXPECT_THAT(*storage_->List(folder_.path()), UnorderedElementsAre("a"));
  EXPECT_EQ(storage_->Stat(path)->bytes, (5U << 20) + 3);
  ASSERT_OK_AND_ASSIGN(const auto file, storage_->Open(path));
  EXPECT_EQ(Read(*file, (5 << 20) - 1, 100), "xend");
  EXPECT_THAT(storage_->Stat(path + "/b"), FailsWith(Code::kNotFound, "a/b"));
  EXPECT_THAT(storage_->Open(folder_.path()), FailsWith(Code::kFailedPrecondition, "directory"));
}

TEST_F(LocalStorageTest, ReportsAFullDisk) {
  ASSERT_OK_AND_ASSIGN(Descriptor full, Descriptor::Open("/dev/full", O_WRONLY));
  EXPECT_THAT(NewWriter(std::move(full), Durability::kUnsynced)->Append("a"),
              FailsWith(Code::kFailedPrecondition, "No space left"));
}

TEST_F(LocalStorageTest, ReplaysTheStartOfAStreamAndNoMore) {
  const std::string path = Fifo("fifo");
  fs::create_symlink(path, folder_.Path("link"));
  ASSERT_OK_AND_ASSIGN(const auto stream, storage_->Open(path));
  EXPECT_EQ(*storage_->Open(folder_.Path("link")), stream);

  const std::string filler(kStreamReplayBytes - 4, 'x');
  const std::jthread writer([&] { std::ofstream(path) << "abcd" << filler << "0123456789"; });
  EXPECT_EQ(Read(*stream, 2, 2), "cd");
  EXPECT_TRUE(Read(*stream, 0, kStreamReplayBytes + 2) == "abcd" + filler + "01");
  EXPECT_THAT(Read(*stream, kStreamReplayBytes - 1, 2), testing::HasSubstr("only once"));
  EXPECT_THAT(Read(*stream, kStreamReplayBytes + 3, 2), testing::HasSubstr("only once"));
  EXPECT_EQ(Read(*stream, kStreamReplayBytes + 2, 100), "23456789");
  EXPECT_EQ(Read(*stream, kStreamReplayBytes + 10, 100), "");
  EXPECT_EQ(Read(*stream, 0, 3), "abc");
}

TEST_F(LocalStorageTest, StopsWaitingForAStreamWhenCancelled) {
  ASSERT_OK_AND_ASSIGN(const auto stream, storage_->Open(Fifo("fifo")));
  std::atomic<bool> cancelled = false;
  const std::jthread canceller([&] { cancelled = true; });
  char byte = 0;
  EXPECT_THAT(stream->Read(0, &byte, 1, &cancelled), FailsWith(Code::kCancelled, ""));
}

TEST_F(LocalStorageTest, AnInheritedFileIsAStreamOncePartlyRead) {
  ASSERT_OK_AND_ASSIGN(const Descriptor file,
                       Descriptor::Open(folder_.Write("a", "title\nrows"), O_RDONLY));
  const std::string path = absl::StrCat("/dev/fd/", file.number());
  EXPECT_EQ(storage_->Stat(path)->kind, FileInfo::Kind::kFile);
  lseek(file.number(), 6, SEEK_SET);
  EXPECT_EQ(storage_->Stat(path)->kind, FileInfo::Kind::kStream);
  EXPECT_EQ(Read(**storage_->Open(path), 0, 100), "rows");
}

class ConfinedStorageTest : public LocalStorageTest {
 protected:
  ConfinedStorageTest() {
    for (const char* name : {"root/a", "root/state/journal", "root2/secret"}) {
      folder_.Write(name, name);
    }
    fs::create_symlink("a", folder_.Path("root/in"));
    fs::create_symlink("../root2", folder_.Path("root/out"));
    fs::create_symlink("../root2/missing", folder_.Path("root/dangling"));
    storage_ = *NewConfinedStorage({{folder_.Path("root")}, {folder_.Path("root/state")}});
  }
};

TEST_F(ConfinedStorageTest, ReachesWhatIsInside) {
  for (const char* name : {"root/a", "root/in", "root/../root/a"}) {
    ASSERT_OK_AND_ASSIGN(const auto file, storage_->Open(folder_.Path(name)));
    EXPECT_EQ(Read(*file, 0, 100), "root/a");
  }
  EXPECT_THAT(storage_->Stat(folder_.Path("root/no/such")), FailsWith(Code::kNotFound, "such"));
  EXPECT_THAT(*storage_->List(folder_.Path("root")),
              UnorderedElementsAre("a", "in", "out", "dangling"));
  EXPECT_OK(storage_->Create(folder_.Path("root/new"), Durability::kUnsynced));
}

TEST_F(ConfinedStorageTest, RefusesWhatIsOutsideWhetherOrNotItExists) {
  const auto refused = FailsWith(Code::kPermissionDenied, "--root");
  for (const char* name :
       {"root2/secret", "root2/missing", "root/../root2/secret", "root/out/secret", "root/out/new",
        "root/state", "root/state/journal", "root/state/new", "root2/../root/a", "no/../root/a"}) {
    SCOPED_TRACE(name);
    const std::string path = folder_.Path(name);
    EXPECT_THAT(storage_->Stat(path), refused);
    EXPECT_THAT(storage_->Open(path), refused);
    EXPECT_THAT(storage_->List(path), refused);
    EXPECT_THAT(storage_->Create(path, Durability::kUnsynced), refused);
  }
  EXPECT_THAT(storage_->Stat(folder_.Path("root/dangling")), refused);
  EXPECT_FALSE(storage_->Create(folder_.Path("root/dangling"), Durability::kUnsynced).ok());
  EXPECT_THAT(folder_.List("root2"), UnorderedElementsAre("secret"));
}

TEST_F(ConfinedStorageTest, RefusesStreamsAndRootsThatAreNotFolders) {
  EXPECT_THAT(storage_->Open(Fifo("root/fifo")), FailsWith(Code::kPermissionDenied, "a pipe"));
  EXPECT_THAT(NewConfinedStorage({{folder_.Path("root/a")}, {}}),
              FailsWith(Code::kInvalidArgument, "not a folder"));
}

}  // namespace
}  // namespace tenon
