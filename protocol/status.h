#pragma once

// What a replica says about itself.

#include <array>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/membership.h"

namespace ikada::protocol {

enum class Role : uint8_t { kFollower, kCandidate, kLeader, kLast = kLeader };

enum class Condition : uint8_t {
  kHealthy,
  kFounding,   // waits until every node of a new cluster has started once
  kJoining,    // waits to be added to a cluster
  kRestoring,  // fetches a snapshot, because it fell behind the log
  kRepairing,  // refetches what it found damaged
  kDiskFull,
  kDiskStalled,
  kEntriesLost,  // it leads, and a follower gets its heartbeats but never its entries
  kFailed,       // its files are damaged so that they cannot be opened
  kLast = kFailed,
};

constexpr std::string_view name_of(Condition condition) {
  constexpr std::array kNames{"healthy",   "founding",     "joining",      "restoring", "repairing",
                              "disk-full", "disk-stalled", "entries-lost", "failed"};
  static_assert(kNames.size() == static_cast<size_t>(Condition::kLast) + 1);
  return kNames[static_cast<size_t>(condition)];
}

// A member as its leader sees it.
struct FollowerStatus {
  NodeId node;
  Index match;
  bool live = false;

  static auto fields(auto& self) { return std::tie(self.node, self.match, self.live); }
};

// The outcome of the latest Verify command that the replica has finished.
struct Digest {
  uint64_t nonce = 0;
  Index index;
  uint64_t keys = 0;
  uint64_t hash = 0;

  bool operator==(const Digest&) const = default;
  static auto fields(auto& self) { return std::tie(self.nonce, self.index, self.keys, self.hash); }
};

// Totals since the process started.
struct Counters {
  uint64_t dropped_packets = 0;
  uint64_t truncations = 0;
  uint64_t checkpoints = 0;
  uint64_t snapshots_installed = 0;
  uint64_t repairs = 0;

  static auto fields(auto& self) {
    return std::tie(self.dropped_packets, self.truncations, self.checkpoints,
                    self.snapshots_installed, self.repairs);
  }
};

// How a node is set up, for people.
struct Setup {
  std::string version;
  std::string port;        // "socket" or "dpdk"
  std::string driver;      // "kernel", or DPDK's
  std::string cores;       // that its workers spin on; empty if they share the machine's
  std::string management;  // where it serves HTTP; empty if it does not
  std::string sql;         // and likewise SQL

  static auto fields(auto& self) {
    return std::tie(self.version, self.port, self.driver, self.cores, self.management, self.sql);
  }
};

struct ReplicaStatus {
  NodeId node;
  Incarnation incarnation;
  Role role = Role::kFollower;
  Condition condition = Condition::kHealthy;
  std::string detail;  // the condition's cause, for people
  Term term;
  NodeId leader;
  Index log_start;
  Index last;
  Index commit;
  Index applied;
  Index checkpoint;
  uint64_t keys = 0;
  Membership membership;
  std::vector<FollowerStatus> followers;
  Digest digest;
  Counters counters;
  Setup setup;

  static auto fields(auto& self) {
    return std::tie(self.node, self.incarnation, self.role, self.condition, self.detail, self.term,
                    self.leader, self.log_start, self.last, self.commit, self.applied,
                    self.checkpoint, self.keys, self.membership, self.followers, self.digest,
                    self.counters, self.setup);
  }
};

}  // namespace ikada::protocol
