#ifndef TENON_COORDINATOR_PLANNER_EXPLAIN_H_
#define TENON_COORDINATOR_PLANNER_EXPLAIN_H_

#include <string>

#include "tenon/v1/plan.pb.h"

namespace tenon {

// The plan for people: its inputs, its strategy, and what each stage does.
std::string Explain(const v1::Plan& plan);

// "comma-separated, with a header".
std::string DescribeDialect(const v1::Table& table);

}  // namespace tenon

#endif  // TENON_COORDINATOR_PLANNER_EXPLAIN_H_
