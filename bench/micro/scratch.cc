#include "bench/micro/scratch.h"

#include <cstdlib>

#include "base/io/descriptor.h"

namespace ikada::micro {
namespace {

// In case nothing at all is in flight.
constexpr Duration kMaxSleep = 1ms;

template <class T>
T or_throw(Expected<T> result) {
  if (!result) throw Fatal(result.error().message);
  return *std::move(result);
}

}  // namespace

ScratchFolder::ScratchFolder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string name = parent + "/ikada-micro.XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw Fatal("cannot create a folder in " + parent + ": " + errno_text(errno));
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

ScratchFile::ScratchFile()
    : disk_(or_throw(UringDisk::create())),
      file_(or_throw(disk_->open(folder_.path() / "file", UringDisk::Open::kCreate))) {}

void ScratchFile::await_completion() {
  if (disk_->poll()) return;
  pollfd completions{disk_->descriptor(), POLLIN, 0};
  sleep_on({&completions, 1}, kMaxSleep);
  disk_->poll();
}

}  // namespace ikada::micro
