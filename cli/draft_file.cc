#include "cli/draft_file.h"

#include <fcntl.h>

#include <cstdio>
#include <cstdlib>

#include "base/limits.h"
#include "cli/exit.h"
#include "cli/new_file.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kSuffix = ".partial";

// One large flush at the end would hold up the commits of a node on the same disk.
constexpr size_t kFlushBytes = 2 * kMiB;

}  // namespace

DraftFile::DraftFile(fs::path path, bool overwrite)
    : path_(std::move(path)),
      overwrite_(overwrite),
      draft_(path_.string().append(".XXXXXX").append(kSuffix)) {
  refuse_to_overwrite();
  file_ = Descriptor(mkostemps(draft_.data(), kSuffix.size(), O_CLOEXEC));
  check_written(file_.valid(), path_);
}

DraftFile::~DraftFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void DraftFile::refuse_to_overwrite() const {
  const fs::file_status existing = fs::symlink_status(path_);
  if (!exists(existing)) return;
  if (!is_regular_file(existing)) refuse(path_.string() + " exists, and is not a plain file");
  if (!overwrite_) refuse(path_.string() + " exists already; choose a new name, or --overwrite");
}

void DraftFile::write(Bytes bytes) {
  unflushed_bytes_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(file_.get(), bytes.data(), bytes.size()));
    check_written(count > 0, path_);
    bytes.remove_prefix(count);
  }
  if (unflushed_bytes_ < kFlushBytes) return;
  unflushed_bytes_ = 0;
  // Only a hint. The fsync at the end is what counts.
  sync_file_range(file_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
}

void DraftFile::publish() {
  check_written(fsync(file_.get()) == 0, path_);
  if (renameat2(AT_FDCWD, draft_.c_str(), AT_FDCWD, path_.c_str(), RENAME_NOREPLACE) != 0) {
    // Either the name is taken, or the filesystem lacks that flag, as NFS does.
    refuse_to_overwrite();
    fs::rename(draft_, path_);
  }
  draft_.clear();
  sync_name(absolute(path_));
}

}  // namespace ikada::cli
