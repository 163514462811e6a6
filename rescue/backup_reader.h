#pragma once

#include <functional>

#include "base/error.h"
#include "rescue/backup_format.h"

namespace ikada::rescue {

// Reads a backup once, from front to back and in constant memory, and trusts none of it.
class BackupReader {
 public:
  // Gives the next `count` bytes, or fewer at the end. They are valid until it is called again.
  using Source = std::function<Bytes(size_t count)>;

  // Reads as far as the header. Errors call the backup `name`.
  [[nodiscard]] static Expected<BackupReader> open(std::string name, Source source);

  const BackupHeader& header() const { return header_; }

  // Passes on each block of Rows once it has proved sound. Only success says that they were all.
  [[nodiscard]] Expected<> read(const std::function<void(ShardId, Bytes rows)>& take);

  // In place of read(): finds any truncation or alteration, without decompressing.
  [[nodiscard]] Expected<> verify_checksums();

  uint64_t rows_read() const { return rows_read_; }

 private:
  struct Shard {
    uint64_t rows = 0;
    std::string last_key;
  };

  BackupReader(std::string name, Source source)
      : name_(std::move(name)), source_(std::move(source)) {}

  Expected<> read_header();
  Expected<BackupRecord> next_record();
  Expected<> for_each_block(const std::function<bool(const RowBlock&)>& acceptable);
  bool unpack(const RowBlock& block);
  std::unexpected<Error> damaged() const;

  std::string name_;
  Source source_;
  BackupHeader header_;
  uint64_t checksum_ = 0;
  uint64_t record_offset_ = 0;
  uint64_t next_offset_ = 0;

  std::vector<Shard> shards_;
  uint64_t rows_read_ = 0;
  std::string rows_;
};

}  // namespace ikada::rescue
