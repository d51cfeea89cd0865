#ifndef TENON_CLIENT_DISPLAY_PROGRESS_BAR_H_
#define TENON_CLIENT_DISPLAY_PROGRESS_BAR_H_

#include <string>

#include "tenon/v1/status.pb.h"

namespace tenon {

// One line on standard error, redrawn in place and erased at the end. It draws nothing unless that
// is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(bool is_wanted);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void Show(const v1::JobStatus& job);

 private:
  const bool is_enabled_;
  bool is_drawn_ = false;
};

}  // namespace tenon

#endif  // TENON_CLIENT_DISPLAY_PROGRESS_BAR_H_
