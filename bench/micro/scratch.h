#pragma once

#include <filesystem>

#include "base/io/uring_disk.h"

namespace ikada::micro {

// A new folder under TMPDIR or /var/tmp, which is removed with all that is in it.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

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
  ScratchFolder folder_;
  std::unique_ptr<UringDisk> disk_;
  File* file_;
};

}  // namespace ikada::micro
