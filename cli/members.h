#pragma once

// What the commands that change a cluster's members and shards have in common.

#include "cli/cluster.h"
#include "cli/commands.h"

namespace ikada::cli {

// Refuses an id that is not a member's.
const ClusterSurvey::Node& member_of(const ClusterSurvey& survey, NodeId node);

// Also takes an id that was a member's once, which is what the repeat of a command finds.
void check_ever_a_member(const ClusterSurvey& survey, NodeId node);

// Refuses a number that is not a shard's.
ShardId shard_numbered(const ClusterSurvey& survey, size_t number);

// The member at `address`, other than `except`.
const Member* member_at(const ClusterSurvey& survey, Address address, NodeId except);

[[noreturn]] void refuse_taken_address(const Member& owner);
[[noreturn]] void fail_as_silent(NodeId node);

// The moves that give each shard `voters` voters and level `takers`. Standing learners stay,
// unless they are among those. A replica that has failed is dropped first, and so made anew.
std::vector<Move> plan_for(const ClusterSurvey& survey, const NodeSet& takers, size_t voters);

// Prints the members after a change, and what the operator may want to do about them.
void report_members(const ClientOptions& options, Cluster& cluster);

}  // namespace ikada::cli
