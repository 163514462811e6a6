#pragma once

#include <optional>
#include <string>

#include "storage/buffer_pool.h"
#include "storage/node.h"

namespace ikada::storage {

// How many pages a scan that must wait for one asks for at once.
constexpr size_t kReadAheadPages = 32;

// A key's value, and the version of the write that set it. Version 0 means that it has none.
struct Value {
  Version version;
  Bytes bytes;

  bool exists() const { return version != Version{}; }
  std::optional<Bytes> if_exists() const { return exists() ? std::optional(bytes) : std::nullopt; }
};

// Turns values into leaf payloads and back. A value that is too large for a cell goes to overflow
// pages, the first of which lists the rest; what would barely use a last page stays in the cell.
class Values {
 public:
  explicit Values(BufferPool& pool) : pool_(pool) {}

  static size_t pages_needed(size_t key_bytes, size_t value_bytes);

  // Needs pages_needed() reserved. The payload is valid until the next call.
  Bytes store(size_t key_bytes, Value value);

  // Replaces a value that is in its cell with one of the same size. Returns whether it was so.
  static bool overwrite(MutableBytes payload, Value value);

  [[nodiscard]] static bool well_formed(Bytes payload);
  static Version version_of(Bytes payload);

  // Nothing while pages are being read. The value is valid until the next call here or to the pool.
  std::optional<Value> load(Bytes payload);

  // Starts to read the values of a leaf's cells from `first` on, as far as kReadAheadPages go.
  void read_ahead(Node leaf, size_t first, bool reverse);

  // Whether release() has what it needs. If not, that is being read.
  [[nodiscard]] bool prepare_release(Bytes payload);
  void release(Bytes payload);

 private:
  BufferPool& pool_;
  std::string payload_;
  std::string assembled_;
};

}  // namespace ikada::storage
