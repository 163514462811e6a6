#pragma once

// What clients put into the log, and what applying it answers. A command's bytes travel from the
// client through the log to the state machine unchanged.

#include <variant>

#include "base/codec.h"
#include "base/ids.h"

namespace ikada::protocol {

struct Put {
  Bytes key;
  Bytes value;

  static auto fields(auto& self) { return std::tie(self.key, self.value); }
};

struct Delete {
  Bytes key;

  static auto fields(auto& self) { return std::tie(self.key); }
};

// Adds to a value that is a signed 64-bit number in decimal. An absent key counts as 0.
struct Add {
  Bytes key;
  int64_t amount = 0;

  static auto fields(auto& self) { return std::tie(self.key, self.amount); }
};

using Operation = std::variant<Put, Delete, Add>;

inline Bytes key_of(const Operation& operation) {
  return std::visit([](const auto& any) { return any.key; }, operation);
}

struct Written {
  Version version;

  static auto fields(auto& self) { return std::tie(self.version); }
};

struct Added {
  Version version;
  int64_t sum = 0;

  static auto fields(auto& self) { return std::tie(self.version, self.sum); }
};

// Why an operation changed nothing.
enum class Declined : uint8_t { kNotFound, kNotANumber, kOverflow, kDiskFull, kLast = kDiskFull };

using OperationResult = std::variant<Written, Added, Declined>;

struct OpenSession {
  uint64_t nonce = 0;
  SessionId replaces;  // closed at the same moment, so that its late writes cannot follow new ones

  static auto fields(auto& self) { return std::tie(self.nonce, self.replaces); }
};

// Operations that take effect in order, each as a transaction of its own.
struct Write {
  SessionId session;
  uint64_t sequence = 0;
  uint64_t floor = 0;  // the client has finished with, or given up on, every sequence below this
  Keyspace keyspace;
  bool disk_full = false;  // set by the leader: only the deletes take effect
  Tail operations;

  static auto fields(auto& self) {
    return std::tie(self.session, self.sequence, self.floor, self.keyspace, self.disk_full,
                    self.operations);
  }
};

// Has every replica digest its contents as of this entry.
struct Verify {
  uint64_t nonce = 0;

  static auto fields(auto& self) { return std::tie(self.nonce); }
};

using Command = std::variant<OpenSession, Write, Verify>;

// Whether `command` decodes and keeps to every limit. Only such commands enter the log.
[[nodiscard]] bool well_formed_command(Bytes command);

}  // namespace ikada::protocol
