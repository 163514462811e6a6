#pragma once

#include "base/io/temp_folder.h"
#include "base/io/uring_disk.h"

namespace ikada::micro {

// An empty file on the real disk. Call drain() before the buffers of its operations are freed.
class ScratchFile {
 public:
  ScratchFile();

  DiskFile file() const { return {*disk_, *file_}; }
  void poll() { disk_->poll(); }
  void drain() noexcept { disk_->drain(); }

  // Sleeps until an operation completes, so that waiting is not counted as CPU time.
  void await_completion();

 private:
  TempFolder folder_;
  std::unique_ptr<UringDisk> disk_;
  File* file_;
};

}  // namespace ikada::micro
