#pragma once

#include "cli/input.h"
#include "cli/or_refuse.h"
#include "cli/progress.h"
#include "cli/text.h"
#include "rescue/backup_reader.h"

namespace ikada::cli {

inline void warn_unless_one_moment(const rescue::BackupHeader& header) {
  if (header.one_moment) return;
  notice(
      "Note: this backup was taken with --stale, so its shards are of different moments, and it "
      "may hold part of a transaction that spans them.");
}

// A backup that the user named, to be read once. Whatever is wrong with it is refused.
class BackupFile {
 public:
  explicit BackupFile(const std::string& path)
      : input_(path),
        reader_(or_refuse(rescue::BackupReader::open(
            input_.name(), [this](size_t count) { return input_.take(count); }))) {}

  const rescue::BackupHeader& header() const { return reader_.header(); }
  uint64_t bytes_read() const { return input_.consumed(); }

  void verify_checksums() { or_refuse(reader_.verify_checksums()); }

  // Shows its progress.
  void read(const std::function<void(ShardId, Bytes rows)>& take) {
    Progress progress(true, input_.size());
    or_refuse(reader_.read([&](ShardId shard, Bytes rows) {
      take(shard, rows);
      progress.show(reader_.rows_read(), bytes_read());
    }));
  }

 private:
  Input input_;
  rescue::BackupReader reader_;
};

}  // namespace ikada::cli
