#include "client/display/progress_bar.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "client/display/summary.h"
#include "core/base/text.h"

namespace tenon {
namespace {

constexpr char kEraseLine[] = "\r\x1b[K";
constexpr int kBarWidth = 24;
// A job that is over by then needs no bar.
constexpr double kFirstDrawSeconds = 0.3;

std::string Activity(const v1::JobStatus& job) {
  if (job.state() == v1::JobStatus::STATE_COMMITTING) return "committing";
  for (const v1::JobStatus::Stage& stage : job.stages()) {
    if (stage.running() == 0) continue;
    return absl::StrCat(Printable(stage.name()), " ", FormatCount(stage.done()), "/",
                        FormatCount(stage.tasks()));
  }
  return job.state() == v1::JobStatus::STATE_RUNNING ? "waiting for a worker" : "";
}

}  // namespace

ProgressBar::ProgressBar(bool is_wanted) : is_enabled_(is_wanted && isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_drawn_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::Show(const v1::JobStatus& job) {
  if (!is_enabled_ || job.seconds() < kFirstDrawSeconds) return;
  const int filled = std::clamp(static_cast<int>(job.progress() * kBarWidth), 0, kBarWidth);
  std::string line = absl::StrFormat("[%s%s] %3.0f%%  %s  %s", std::string(filled, '#'),
                                     std::string(kBarWidth - filled, '-'), job.progress() * 100,
                                     FormatSeconds(job.seconds()), Activity(job));
  // A line that wraps cannot be erased.
  if (winsize size = {}; ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    line.resize(std::min<size_t>(line.size(), size.ws_col - 1));
  }
  std::fputs((kEraseLine + line).c_str(), stderr);
  is_drawn_ = true;
}

}  // namespace tenon
