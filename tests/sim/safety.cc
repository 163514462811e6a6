#include "tests/sim/safety.h"

#include <fmt/core.h>

namespace ikada::sim {
namespace {

bool holds_or_compacted(const LogOutline& log, LogPosition position) {
  return position.index < log.start().index || log.contains(position);
}

}  // namespace

void Safety::demand(bool holds, const char* property, const SimNode& node, Index index) const {
  if (holds) return;
  throw Violation(fmt::format("{}: {} in term {}, at entry {}", property, node.name(shard_),
                              node.parts(shard_).raft.term().value, index.value));
}

void Safety::observe(const SimNode& node) {
  if (!node.running()) return;
  check_deletion(node);
  if (!node.holds(shard_)) return;
  const dataplane::Parts& parts = node.parts(shard_);
  const LogOutline& log = parts.log.outline();
  const Index durable = parts.log.durable_index();
  const Seen now{.life = node.life(shard_),
                 .term = parts.raft.term(),
                 .leads = node.leads(shard_),
                 .last = log.last(),
                 .commit = parts.raft.commit(),
                 .condition = node.replica(shard_).condition(),
                 .digest = node.replica(shard_).digest(),
                 .incarnation = parts.log.incarnation(),
                 .durable = log.covers(durable) ? std::optional(log.at(durable)) : std::nullopt};
  Seen before = std::exchange(seen_[node.id()], now);
  if (before.life != now.life) before = {};
  check_vote(node);
  narrate(node, before, now);

  if (now.leads && before.leads && before.term == now.term) {
    check_append_only(node, before);
    demand(
        now.commit <= std::max(before.commit, committed()) || log.at(now.commit).term == now.term,
        "only an entry of the leader's term commits by counting", node, now.commit);
  } else if (now.leads) {
    check_election(node);
    check_completeness(node);
  }
  if (now.last != before.last) check_matching(node);
  check_commits(node, std::min(before.commit, now.commit));
  if (now.digest != before.digest && now.digest.nonce != 0) check_digest(node, now.digest);
}

void Safety::check_vote(const SimNode& node) {
  const wal::Log& log = node.parts(shard_).log;
  if (!log.vote_is_durable() || !log.vote().candidate) return;
  const NodeId first =
      votes_.try_emplace({log.incarnation(), log.vote().term}, log.vote().candidate).first->second;
  demand(first == log.vote().candidate, "one vote in a term", node, log.outline().last().index);
}

void Safety::check_deletion(const SimNode& node) {
  const auto before = seen_.find(node.id());
  if (before == seen_.end()) return;
  const Incarnation old = before->second.incarnation;
  if (node.holds(shard_) && node.parts(shard_).log.incarnation() == old) return;
  const bool has_failed =
      !node.holds(shard_) && node.worker(shard_).tenants().find(shard_) != nullptr;
  if (has_failed) return;
  seen_.erase(before);
  if (node.was_wiped()) return;
  timeline_.tell(node.name(shard_) + " is deleted");
  deleted_.insert(old);
  check_members_exist();
}

void Safety::check_members_exist() const {
  for (const Member& member : membership_.members) {
    if (!deleted_.contains(member.incarnation)) continue;
    throw Violation(
        fmt::format("node {} has deleted a member of shard {}", member.id.value, shard_.value));
  }
}

void Safety::observe_start(const SimNode& node) {
  if (!node.running()) return;
  check_deletion(node);
  if (!node.holds(shard_) || !seen_.contains(node.id())) return;
  const wal::Log& log = node.parts(shard_).log;
  const Seen& before = seen_[node.id()];
  if (!before.durable || log.owed()) return;
  demand(holds_or_compacted(log.outline(), *before.durable), "durability", node,
         before.durable->index);
}

void Safety::check_election(const SimNode& node) {
  const NodeId leader = leaders_.emplace(node.parts(shard_).raft.term(), node.id()).first->second;
  demand(leader == node.id(), "election safety", node,
         node.parts(shard_).log.outline().last().index);
}

void Safety::check_completeness(const SimNode& node) const {
  for (Index index = committed(); index > Index{}; index = index - 1) {
    const Committed& entry = committed_[index.value - 1];
    if (entry.by_term >= node.parts(shard_).raft.term()) continue;
    return demand(holds_or_compacted(node.parts(shard_).log.outline(), {entry.entry_term, index}),
                  "leader completeness", node, index);
  }
}

void Safety::check_append_only(const SimNode& node, const Seen& before) const {
  demand(holds_or_compacted(node.parts(shard_).log.outline(), before.last), "leader append-only",
         node, before.last.index);
}

// One leader writes all of a term's entries, once. So logs match if they agree on what precedes
// each term.
void Safety::check_matching(const SimNode& node) {
  const LogOutline& log = node.parts(shard_).log.outline();
  for (LogPosition position = log.last(); position.term > log.start().term;) {
    const LogPosition before = log.last_within({position.term - 1, position.index});
    demand(before_term_.emplace(position.term, before).first->second == before, "log matching",
           node, before.index + 1);
    position = before;
  }
}

void Safety::check_commits(const SimNode& node, Index checked) {
  const LogOutline& log = node.parts(shard_).log.outline();
  const Index commit = node.parts(shard_).raft.commit();
  demand(log.covers(commit), "state machine safety", node, commit);
  // The last one checked is checked again, in case it has been replaced.
  for (Index index = std::max({checked, log.start().index, Index{1}}); index <= commit; ++index) {
    if (index == committed() + 1) {
      committed_.push_back({log.at(index).term, node.parts(shard_).raft.term()});
      if (log.membership_at(index).joint()) ++joint_commits_;
      if (log.membership_at(index).index == index) {
        membership_ = log.membership_at(index);
        check_members_exist();
      }
    }
    demand(index <= committed() && committed_[index.value - 1].entry_term == log.at(index).term,
           "state machine safety", node, index);
  }
}

void Safety::check_digest(const SimNode& node, const protocol::Digest& digest) {
  const auto [known, first] = digests_.emplace(digest.index, digest);
  if (!first) ++digests_compared_;
  demand(known->second == digest, "equal contents at equal index", node, digest.index);
}

void Safety::narrate(const SimNode& node, const Seen& before, const Seen& now) const {
  if (!timeline_.listener) return;
  const auto tell = [&](const std::string& what) {
    timeline_.tell(node.name(shard_) + " " + what);
  };
  if (now.term != before.term) tell(fmt::format("is in term {}", now.term.value));
  if (now.leads != before.leads) tell(now.leads ? "becomes leader" : "steps down");
  if (now.last != before.last) {
    tell(fmt::format("holds entries through {} (term {})", now.last.index.value,
                     now.last.term.value));
  }
  if (now.commit != before.commit) {
    tell(fmt::format("{} entry {}", now.leads ? "commits" : "learns of the commit of",
                     now.commit.value));
  }
  if (now.condition != before.condition) {
    const std::string detail = node.replica(shard_).status().detail;
    tell(fmt::format("is {}{}{}", name_of(now.condition), detail.empty() ? "" : ": ", detail));
  }
}

}  // namespace ikada::sim
