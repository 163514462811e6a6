#include "dataplane/replica/census.h"

namespace ikada::dataplane {

void Census::handle(NodeId from, const Hello& hello) {
  const bool whole_store = !parts_.restoring();
  // Damage may have taken the very first entry. If no other founder has it, it was never committed.
  const bool blank = whole_store && parts_.log.since() == Index{} &&
                     parts_.raft.membership().members.empty() &&
                     parts_.machine.applied() == Index{};
  parts_.peers.send(from, HelloReply{hello.asker, parts_.log.incarnation(), parts_.raft.term(),
                                     parts_.machine.applied(), blank,
                                     whole_store && !parts_.damaged(), whole_store});
}

void Census::handle(NodeId from, const HelloReply& reply, Instant now) {
  const bool asked = from == parts_.raft.leader() ||
                     std::ranges::contains(parts_.peers.members(), from, &Member::id);
  if (!asked || reply.asker != parts_.log.incarnation()) return;
  answers_[from] = {reply, now};
  if (reply.healthy) hopeless_at_.reset();
}

void Census::advance(Instant now) {
  if (!parts_.damaged()) hopeless_at_.reset();
  if (!parts_.blank() && !parts_.damaged() && !parts_.restoring()) return answers_.clear();
  if (parts_.blank()) try_to_found();
  if (parts_.damaged()) give_up_if_hopeless(now);
  if (now >= next_ask_) ask(now);
}

void Census::ask(Instant now) {
  next_ask_ = now + parts_.options.timing.heartbeat;
  const Hello hello{parts_.log.incarnation()};
  const NodeId leader = parts_.raft.leader();
  for (const Member& member : parts_.peers.members()) {
    if (member.id != parts_.options.id.node && member.id != leader)
      parts_.peers.send(member.id, hello);
  }
  if (leader && leader != parts_.options.id.node) parts_.peers.send(leader, hello);
}

// A majority is not enough. A wiped node and one that never started would be a majority of three,
// and would found a second cluster in which the first one's writes never happened.
void Census::try_to_found() {
  Membership membership{.members = parts_.peers.founders()};
  if (membership.members.empty()) return;
  Term newest_term;
  for (Member& founder : membership.members) {
    membership.newest_id = std::max(membership.newest_id, founder.id);
    founder.incarnation = parts_.log.incarnation();
    if (founder.id == parts_.options.id.node) continue;
    const auto answer = answers_.find(founder.id);
    if (answer == answers_.end() || !answer->second.reply.blank) return;
    founder.incarnation = answer->second.reply.own;
    newest_term = std::max(newest_term, answer->second.reply.term);
  }
  parts_.peers.set_founders(membership.members);
  parts_.raft.found(std::move(membership), newest_term);
}

std::vector<NodeId> Census::missing_founders() const {
  std::vector<NodeId> missing;
  for (const Member& founder : parts_.peers.founders()) {
    if (founder.id != parts_.options.id.node && !answers_.contains(founder.id)) {
      missing.push_back(founder.id);
    }
  }
  return missing;
}

void Census::give_up_if_hopeless(Instant now) {
  // With other shards to serve, the node stays, and this one waits for its peers.
  if (parts_.options.shards > 1) return;
  if (!hopeless_at_) hopeless_at_ = now + parts_.options.repair_patience;
  const std::vector<Member>& members = parts_.peers.members();
  const bool alone = members.size() == 1 && parts_.options.founders.size() == 1;
  if (!alone && now < *hopeless_at_) return;
  throw Fatal(parts_.damage() + ", and no healthy peer is there to repair it from" +
              (alone ? "" : "; start the other nodes, and then this one as it is"));
}

std::optional<Census::Source> Census::source_for(Index at_least, Instant now) const {
  for (const auto& [node, answer] : answers_) {
    const bool recent = now - answer.at < parts_.options.timing.election_min;
    if (recent && answer.reply.can_supply && answer.reply.applied >= at_least) {
      return Source{node, answer.reply.applied};
    }
  }
  return {};
}

}  // namespace ikada::dataplane
