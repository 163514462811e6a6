#pragma once

// What clients put into the log, and what applying it answers. A command's bytes travel from the
// client through the log to the state machine unchanged.

#include <array>
#include <expected>
#include <variant>

#include "base/codec.h"
#include "base/ids.h"
#include "base/limits.h"

namespace ikada::protocol {

// Holds the state machine's own records. No client can name it.
constexpr Keyspace kSystemKeyspace{UINT32_MAX};

// Holds SQL's catalog, rows and indexes. Only the admin key can name it.
constexpr Keyspace kSqlKeyspace{UINT32_MAX - 1};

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

struct Fetch {
  Bytes key;

  static auto fields(auto& self) { return std::tie(self.key); }
};

// Here and below, `end` is excluded, and an empty one sets no bound.
struct DeleteRange {
  Bytes begin;
  Bytes end;

  static auto fields(auto& self) { return std::tie(self.begin, self.end); }
};

using Step = std::variant<Put, Delete, Add, Fetch, DeleteRange>;

// Version 0 is that of an absent key.
struct VersionIs {
  Bytes key;
  Version version;

  static auto fields(auto& self) { return std::tie(self.key, self.version); }
};

struct ValueIs {
  Bytes key;
  Bytes value;

  static auto fields(auto& self) { return std::tie(self.key, self.value); }
};

// The range has this many keys, and none is newer than `version`.
struct RangeUnchanged {
  Bytes begin;
  Bytes end;
  uint64_t keys = 0;
  Version version;

  static auto fields(auto& self) { return std::tie(self.begin, self.end, self.keys, self.version); }
};

using Guard = std::variant<VersionIs, ValueIs, RangeUnchanged>;

struct Transact {
  Bytes id;  // the caller's own, or empty
  Bytes guards;
  Bytes then;  // the Steps to take if every Guard holds
  Bytes otherwise;

  static auto fields(auto& self) {
    return std::tie(self.id, self.guards, self.then, self.otherwise);
  }
};

// A Move of protocol/two_phase.h.
struct Across {
  Bytes move;

  static auto fields(auto& self) { return std::tie(self.move); }
};

using Operation = std::variant<Put, Delete, Add, Transact, Across>;

// The key of an operation that has just one.
inline std::optional<Bytes> key_in(const Operation& operation) {
  return std::visit(
      [](const auto& any) -> std::optional<Bytes> {
        if constexpr (requires { any.key; }) return any.key;
        return {};
      },
      operation);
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
enum class Declined : uint8_t {
  kNotFound,
  kNotANumber,
  kOverflow,
  kDiskFull,
  kReplyTooLarge,
  kIdReused,
  kLast = kIdReused,
};

struct Done {
  static auto fields(auto&) { return std::tie(); }
};

// What a key held. Version 0 means that it was absent.
struct Found {
  Version version;
  Bytes value;

  static auto fields(auto& self) { return std::tie(self.version, self.value); }
};

struct Sum {
  int64_t value = 0;

  static auto fields(auto& self) { return std::tie(self.value); }
};

using StepResult = std::variant<Done, Found, Sum>;

struct Decided {
  Version version;
  bool guards_held = false;
  Bytes steps;  // a StepResult for each step of the branch that was taken

  static auto fields(auto& self) { return std::tie(self.version, self.guards_held, self.steps); }
};

// An Answer of protocol/two_phase.h.
struct Answered {
  Bytes answer;

  static auto fields(auto& self) { return std::tie(self.answer); }
};

using OperationResult = std::variant<Written, Added, Declined, Decided, Answered>;

struct OpenSession {
  uint64_t nonce = 0;
  SessionId replaces;  // closed at the same moment, so that its late writes cannot follow new ones

  static auto fields(auto& self) { return std::tie(self.nonce, self.replaces); }
};

// Operations that take effect in order, each as a transaction of its own.
struct Write {
  SessionId session;  // none if every operation is a Move that needs none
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

// The leader's word that about a minute has passed, by which request ids expire.
struct Tick {
  static auto fields(auto&) { return std::tie(); }
};

using Command = std::variant<OpenSession, Write, Verify, Tick>;

constexpr Bytes kKeyTooLong = "the key is longer than the limit of 1 KiB (1,024 bytes)";
static_assert(kMaxKeyBytes == 1024);

// The limit that an operation breaks, in words for people, or nothing.
[[nodiscard]] Bytes broken_limit(const Operation& operation);

// The command, if it decodes and keeps to every limit. Only such commands enter the log.
[[nodiscard]] std::optional<Command> checked_command(Bytes encoded);

struct Number {
  int64_t value = 0;
  std::array<char, 20> digits{};
  size_t size = 0;

  Bytes text() const { return {digits.data(), size}; }
};

// What an Add makes of a value.
std::expected<Number, Declined> add_to(std::optional<Bytes> value, int64_t amount);

}  // namespace ikada::protocol
