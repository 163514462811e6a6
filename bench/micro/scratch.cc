#include "bench/micro/scratch.h"

#include "base/io/descriptor.h"
#include "base/or_fatal.h"

namespace ikada::micro {
namespace {

// In case nothing at all is in flight.
constexpr Duration kMaxSleep = 1ms;

}  // namespace

ScratchFile::ScratchFile()
    : disk_(or_fatal(UringDisk::create())),
      file_(or_fatal(disk_->open(folder_ / "file", UringDisk::Open::kCreate))) {}

void ScratchFile::await_completion() {
  if (disk_->poll()) return;
  pollfd completions{disk_->descriptor(), POLLIN, 0};
  sleep_on({&completions, 1}, kMaxSleep);
  disk_->poll();
}

}  // namespace ikada::micro
