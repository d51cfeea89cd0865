#include "client/cli/signals.h"

#include <csignal>
#include <initializer_list>

namespace tenon {
namespace {

std::atomic<int> stop_requests = 0;
std::atomic<int> tolerated_requests = 0;
std::atomic<int> last_signal = 0;

void OnSignal(int number) {
  last_signal = number;
  if (++stop_requests > tolerated_requests) RaiseCaughtSignal();
}

}  // namespace

const std::atomic<int>& CatchStopSignals(int patience) {
  tolerated_requests = patience;
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hang-up stays ignored.
    if (std::signal(number, OnSignal) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
  return stop_requests;
}

void RaiseCaughtSignal() {
  if (last_signal == 0) return;
  std::signal(last_signal, SIG_DFL);
  std::raise(last_signal);
}

}  // namespace tenon
