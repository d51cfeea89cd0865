#ifndef TENON_TESTS_SUPPORT_TEST_CONTEXT_H_
#define TENON_TESTS_SUPPORT_TEST_CONTEXT_H_

#include <atomic>

#include "core/base/task_context.h"

namespace tenon {

inline Budget RoomyBudget() { return *DivideMemory(uint64_t{1} << 30, 2, 0); }

// What a task would have, for testing its parts alone.
struct TestContext {
  Budget budget = RoomyBudget();
  MemoryPool pool{budget.pool_bytes};
  std::atomic<bool> cancelled = false;
  TaskContext context = {pool, budget, cancelled};
};

}  // namespace tenon

#endif  // TENON_TESTS_SUPPORT_TEST_CONTEXT_H_
