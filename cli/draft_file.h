#pragma once

#include <filesystem>

#include "base/bytes.h"
#include "base/io/descriptor.h"

namespace ikada::cli {

// A large file, for its owner alone, that takes its name only once it is whole and durable. Until
// then it is NAME.XXXXXX.partial, which is removed with this object. Every call may throw a
// Failure.
class DraftFile {
 public:
  DraftFile(std::filesystem::path path, bool overwrite);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  ~DraftFile();

  void write(Bytes bytes);
  void publish();

 private:
  void refuse_to_overwrite() const;

  std::filesystem::path path_;
  bool overwrite_;
  std::string draft_;  // empty once it is published
  Descriptor file_;
  size_t unflushed_bytes_ = 0;
};

}  // namespace ikada::cli
