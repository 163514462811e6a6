#pragma once

#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace ikada {

// A new folder that is removed with all that is in it, for tests and benchmarks. It is under TMPDIR
// or else /var/tmp, which unlike /tmp is on a real disk.
class TempFolder {
 public:
  TempFolder() {
    const char* chosen = std::getenv("TMPDIR");
    const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
    std::string name = parent + "/ikada.XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw Fatal("cannot create a folder in " + parent + ": " + errno_text(errno));
    }
    path_ = name;
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace ikada
