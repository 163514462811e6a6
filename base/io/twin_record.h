#pragma once

#include <cstdint>
#include <string>

#include "base/aligned_buffer.h"
#include "base/codec.h"
#include "base/error.h"
#include "base/ids.h"
#include "base/io/disk.h"

namespace ikada {

// The small record at the head of a file, which says what the file is, whose it is, and where its
// contents begin. It is stored in each of the first two blocks, one after the other, so that
// neither a torn write nor one damaged block can lose it.
class TwinRecord {
 public:
  static constexpr uint64_t kBlocks = 2;

  struct Format {
    uint32_t magic;
    uint32_t version;
    const char* noun;  // for messages
  };

  TwinRecord(DiskFile file, Format format, ReplicaId owner);

  // Blocks. Throws Damage if neither copy is valid, and Fatal for another version or owner.
  template <class T>
  T read_now() {
    auto record = decode<T>(read_newest_copy());
    if (!record) throw unreadable();
    return *std::move(record);
  }

  template <class T>
  void write_now(const T& record) {
    start_write(record);
    finish_now();
  }

  template <class T>
  void start_write(const T& record) {
    encode_at(prepare_block(encoded_size(record)), record);
    write_next_copy();
  }

  // Blocks. Makes the file another replica's, and keeps its record.
  void hand_over_now(ReplicaId heir);

  // How many of the copies were valid when the record was read.
  size_t valid_copies() const { return valid_copies_; }

  // Moves a write along. Returns true once, when both copies have become durable.
  bool poll();
  void finish_now();
  bool writing() const { return copies_started_ > 0; }

 private:
  Bytes read_newest_copy();
  char* prepare_block(size_t record_bytes);
  void write_next_copy();
  Damage unreadable() const;

  DiskFile file_;
  Format format_;
  ReplicaId owner_;
  uint64_t serial_ = 0;
  size_t valid_copies_ = 0;
  AlignedBuffer blocks_;
  Io io_;
  uint64_t last_copy_ = 1;
  uint64_t copies_started_ = 0;
};

}  // namespace ikada
