#pragma once

#include <compare>
#include <cstdint>
#include <tuple>

namespace ikada {

// A name that cannot be passed where another kind of name is meant. Zero means "none".
template <class Tag, class Number>
struct Id {
  Number value = 0;

  explicit constexpr operator bool() const { return value != 0; }
  constexpr auto operator<=>(const Id&) const = default;
  static auto fields(auto& self) { return std::tie(self.value); }
};

// A position in a sequence of its own. At 64 bits it never wraps.
template <class Tag>
struct Counter {
  uint64_t value = 0;

  constexpr auto operator<=>(const Counter&) const = default;
  constexpr Counter operator+(uint64_t steps) const { return {value + steps}; }
  constexpr Counter operator-(uint64_t steps) const { return {value - steps}; }
  constexpr uint64_t operator-(Counter other) const { return value - other.value; }
  constexpr Counter& operator++() {
    ++value;
    return *this;
  }
  static auto fields(auto& self) { return std::tie(self.value); }
};

using ClusterId = Id<struct ClusterTag, uint64_t>;
using NodeId = Id<struct NodeTag, uint32_t>;
using ShardId = Id<struct ShardTag, uint16_t>;
using SessionId = Id<struct SessionTag, uint64_t>;
using Incarnation = Id<struct IncarnationTag, uint64_t>;  // drawn at random for each new log
using Keyspace = Id<struct KeyspaceTag, uint32_t>;

using Term = Counter<struct TermTag>;
using Index = Counter<struct IndexTag>;
using Version = Counter<struct VersionTag>;

// Names one log entry. It orders as Raft's "at least as up-to-date" does: by term, then by index.
struct LogPosition {
  Term term;
  Index index;

  auto operator<=>(const LogPosition&) const = default;
  static auto fields(auto& self) { return std::tie(self.term, self.index); }
};

// The latest term that a replica has seen, and whom it voted for in that term.
struct Vote {
  Term term;
  NodeId candidate;

  bool operator==(const Vote&) const = default;
  static auto fields(auto& self) { return std::tie(self.term, self.candidate); }
};

// Whom a file belongs to.
struct ReplicaId {
  ClusterId cluster;
  NodeId node;
  ShardId shard;

  bool operator==(const ReplicaId&) const = default;
  static auto fields(auto& self) { return std::tie(self.cluster, self.node, self.shard); }
};

}  // namespace ikada
