#include "core/base/failpoint.h"

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <string>
#include <thread>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace tenon {
namespace {

struct Rule {
  std::string name;
  std::string action;
  uint64_t first = 1;
  uint64_t last = UINT64_MAX;
  std::atomic<uint64_t> times_reached = 0;
};

std::deque<Rule> ReadRules() {
  using Pair = std::pair<std::string, std::string>;
  std::deque<Rule> rules;
  const char* list = std::getenv("TENON_FAILPOINTS");
  for (const absl::string_view entry :
       absl::StrSplit(list == nullptr ? "" : list, ',', absl::SkipEmpty())) {
    const Pair rule_and_times = absl::StrSplit(entry, '@');
    const Pair name_and_action = absl::StrSplit(rule_and_times.first, '=');
    const Pair times = absl::StrSplit(rule_and_times.second, '-');
    Rule& rule = rules.emplace_back();
    std::tie(rule.name, rule.action) = name_and_action;
    if (uint64_t first = 0; absl::SimpleAtoi(times.first, &first)) rule.first = rule.last = first;
    if (uint64_t last = 0; absl::SimpleAtoi(times.second, &last)) rule.last = last;
  }
  return rules;
}

bool Act(absl::string_view action, const std::atomic<bool>* cancelled) {
  if (action == "kill") std::raise(SIGKILL);
  if (action == "stop") std::raise(SIGSTOP);
  while (action == "hang" && (cancelled == nullptr || !*cancelled)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (int ms = 0; absl::ConsumePrefix(&action, "sleep:") && absl::SimpleAtoi(action, &ms)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(ms));
  }
  return action == "fail";
}

}  // namespace

bool Failpoint(absl::string_view name, const std::atomic<bool>* cancelled) {
  static auto& rules = *new std::deque<Rule>(ReadRules());
  bool fail = false;
  for (Rule& rule : rules) {
    if (rule.name != name) continue;
    const uint64_t time = ++rule.times_reached;
    if (time < rule.first || time > rule.last) continue;
    std::fprintf(stderr, "failpoint %s fired: %s\n", rule.name.c_str(), rule.action.c_str());
    fail |= Act(rule.action, cancelled);
  }
  return fail;
}

}  // namespace tenon
