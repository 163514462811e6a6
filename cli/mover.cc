#include "cli/mover.h"

#include <algorithm>

#include "cli/exit.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

constexpr Duration kProgressInterval = 1s;

void report_progress(const protocol::ReplicaStatus& leader, NodeId id,
                     const protocol::ReplicaStatus* status) {
  if (status == nullptr) return notice("Node {} does not answer.", id.value);
  notice("Node {} is {}: it has {} of {} keys, and has applied {} of {} entries.", id.value,
         name_of(status->condition), status->keys, leader.keys, status->applied.value,
         leader.commit.value);
}

[[noreturn]] void refuse_as_overtaken(ShardId shard, NodeId node) {
  refuse(fmt::format("another command has taken node {} out of shard {} meanwhile", node.value,
                     shard.value));
}

}  // namespace

Mover::Mover(Cluster& cluster, const ClusterSurvey& survey, Instant deadline)
    : cluster_(cluster), deadline_(deadline), sharded_(survey.sharded()) {
  for (const ClusterSurvey::Node& node : survey.nodes()) introduce(node.member);
  for (const Member& node : survey.idle_nodes()) introduce(node);
}

void Mover::carry_out(const std::vector<Move>& moves) {
  for (size_t n = 0; n < moves.size(); ++n) {
    if (sharded_) {
      notice("[{}/{}] Shard {}: {}.", n + 1, moves.size(), moves[n].shard.value,
             describe(moves[n]));
    }
    carry_out(moves[n]);
  }
}

void Mover::carry_out(const Move& move) {
  if (move.to) copy_to_learner(move.shard, move.to);
  cluster_.change_members(move.shard, [&](std::vector<Member>& members) {
    const bool left =
        std::erase_if(members, [&](const Member& m) { return m.id == move.from; }) > 0;
    if (!move.to) return;
    const auto listed = std::ranges::find(members, move.to, &Member::id);
    if (listed == members.end()) refuse_as_overtaken(move.shard, move.to);
    if (move.from && !left && !listed->votes()) refuse_as_overtaken(move.shard, move.from);
    listed->seat = Seat::kVoter;
  });
}

// A learner may share the address of the dead member that it replaces: every message between
// replicas names the incarnation that it is for.
void Mover::copy_to_learner(ShardId shard, NodeId node) {
  cluster_.add_learner(shard, {node, addresses_.at(node)});
  await_catch_up(shard, node);
}

// Under load the log never stops growing, so the mark is what was committed one survey ago.
void Mover::await_catch_up(ShardId shard, NodeId node) {
  std::optional<Index> mark;
  Instant next_report = Instant::clock::now() + kProgressInterval;
  const bool caught_up = repeat_until(deadline_, [&] {
    const Survey survey = cluster_.survey_with_leader(shard);
    const Member* member = survey.membership().find(node);
    if (member == nullptr) refuse_as_overtaken(shard, node);
    const protocol::ReplicaStatus* status = survey.of(*member);
    if (const Instant now = Instant::clock::now(); now >= next_report) {
      next_report = now + kProgressInterval;
      report_progress(survey.leader(), node, status);
    }
    const std::optional<Index> goal = std::exchange(mark, survey.leader().commit);
    return goal && status != nullptr && status->applied >= *goal;
  });
  if (!caught_up) give_up_on(node, "catch up");
}

std::string describe(const Move& move) {
  if (!move.to) return fmt::format("off node {}", move.from.value);
  if (!move.from) return fmt::format("one more replica, on node {}", move.to.value);
  return fmt::format("from node {} to node {}", move.from.value, move.to.value);
}

void give_up_on(NodeId node, std::string_view step) {
  throw Failure(Exit::kUnavailable,
                fmt::format("node {} did not {} in time; run this command again to resume",
                            node.value, step));
}

}  // namespace ikada::cli
