#include "core/memory/memory_pool.h"

#include "core/base/machine.h"
#include "core/memory/budget.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temp_folder.h"

namespace tenon {
namespace {

constexpr size_t kMiB = size_t{1} << 20;

TEST(MemoryPool, ReusesFreedBuffers) {
  MemoryPool pool(8 * kMiB);
  const char* first = pool.Allocate(kMiB)->data();
  EXPECT_EQ(pool.Allocate(kMiB)->data(), first);
}

TEST(MemoryPool, DropsKeptBuffersToMakeRoomForAnotherSize) {
  MemoryPool pool(8 * kMiB);
  EXPECT_OK(pool.Allocate(5 * kMiB));
  EXPECT_OK(pool.Allocate(7 * kMiB));
}

TEST(MemoryPool, ReclaimsBeforeItRefuses) {
  MemoryPool pool(8 * kMiB);
  Buffer spare;
  pool.SetReclaimer([&] { return std::exchange(spare, Buffer()).data() != nullptr; });
  ASSERT_OK_AND_ASSIGN(spare, pool.Allocate(5 * kMiB));
  ASSERT_OK_AND_ASSIGN(const Buffer held, pool.Allocate(5 * kMiB));
  EXPECT_EQ(spare.data(), nullptr);
  EXPECT_THAT(pool.SetAside(3 * kMiB), FailsWith(absl::StatusCode::kResourceExhausted, "--memory"));
}

TEST(Budget, RunsFewerThreadsWhenMemoryIsShort) {
  ASSERT_OK_AND_ASSIGN(const Budget budget, DivideMemory(128 * kMiB, 64, 24 * kMiB));
  EXPECT_EQ(budget.threads, 3U);
  EXPECT_LT(budget.pool_bytes, 104 * kMiB);
  EXPECT_EQ(budget.max_row_bytes, 16 * kMiB);
}

TEST(Budget, NamesTheLeastLimitThatWorks) {
  EXPECT_THAT(DivideMemory(100 * kMiB, 1, 0),
              FailsWith(absl::StatusCode::kInvalidArgument, "--memory 128MiB"));
  EXPECT_THAT(DivideMemory(128 * kMiB, 1, 236 * kMiB),
              FailsWith(absl::StatusCode::kInvalidArgument, "320MiB"));
  EXPECT_OK(DivideMemory(320 * kMiB, 1, 236 * kMiB));
}

TEST(Machine, FollowsTheTightestControlGroup) {
  const TempFolder root;
  root.Write("proc/self/cgroup", "0::/pods/one\n");
  root.Write("sys/fs/cgroup/pods/memory.max", "419430400\n");
  root.Write("sys/fs/cgroup/pods/one/memory.max", "max\n");
  root.Write("sys/fs/cgroup/pods/one/cpu.max", "50000 100000\n");
  EXPECT_EQ(DefaultMemoryBytes(root.path()), 300 * kMiB);
  EXPECT_EQ(DefaultThreads(root.path()), 1U);
}

TEST(Machine, ReadsVersionOneControlGroups) {
  const TempFolder root;
  root.Write("proc/self/cgroup", "5:memory:/docker/1f3\n4:cpu,cpuacct:/docker/1f3\n");
  root.Write("sys/fs/cgroup/memory/memory.limit_in_bytes", "268435456\n");
  root.Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "100000\n");
  root.Write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(DefaultMemoryBytes(root.path()), 192 * kMiB);
  EXPECT_EQ(DefaultThreads(root.path()), 1U);
}

}  // namespace
}  // namespace tenon
