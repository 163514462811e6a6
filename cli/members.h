#pragma once

// What the commands that change a cluster's members have in common.

#include "cli/cluster.h"
#include "cli/commands.h"

namespace ikada::cli {

// Refuses an id that is not a member's.
const Member& member_of(const Survey& survey, NodeId node);

// Also takes an id that was a member's once, which is what the repeat of a command finds.
void check_ever_a_member(const Survey& survey, NodeId node);

// The member at `address`, other than `except`.
const Member* member_at(const Survey& survey, Address address, NodeId except);

[[noreturn]] void refuse_taken_address(const Member& owner);

// Prints the members after a change, and what the operator may want to do about them.
void report_members(const ClientOptions& options, Cluster& cluster);

}  // namespace ikada::cli
