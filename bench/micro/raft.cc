// Three Raft cores on one thread. Messages are encoded and decoded, arrive at once, and are durable
// on arrival, so what is left is the cost of consensus itself, on all three together.

#include "raft/raft.h"

#include <benchmark/benchmark.h>

#include <deque>

namespace ikada::micro {
namespace {

using namespace raft;

constexpr uint32_t kVoters = 3;

// Each holds, for every message, its sender and its bytes.
using Inboxes = std::array<std::string, kVoters>;

Membership founders() {
  Membership membership{.newest_id = {kVoters}};
  for (uint32_t id = 1; id <= kVoters; ++id) membership.members.push_back({NodeId{id}});
  return membership;
}

class Server final : public Host {
 public:
  Server(NodeId id, Inboxes& inboxes)
      : id_(id), inboxes_(inboxes), random_(id.value), raft_({id}, {}, *this, random_, {}) {}

  Raft& raft() { return raft_; }

  void take_turn(Instant now) {
    mail_.clear();
    mail_.swap(inboxes_.at(id_.value - 1));
    for (Bytes rest = mail_; !rest.empty();) {
      const auto from = take_front<NodeId>(rest);
      const std::optional<Message> message = decode<Message>(take_front<Bytes>(rest));
      IKADA_ASSERT(message && well_formed(*message));
      raft_.handle(from, *message, now);
    }
    raft_.flush(now, {.applied = raft_.commit(), .unfit_to_lead = id_ != NodeId{1}});
  }

  // Once every server has them.
  void forget_entries() {
    entries_.clear();
    offsets_.clear();
  }

  void send(NodeId to, const Message& message) override {
    encode_onto(inboxes_.at(to.value - 1), id_, Varint{encoded_size(message)}, message);
  }
  void save_vote(Vote) override {}
  bool vote_is_durable() const override { return true; }
  const LogOutline& log() const override { return log_; }
  Index durable_index() const override { return log_.last().index; }
  std::optional<LogPosition> owed() const override { return {}; }
  bool has_room(size_t) const override { return true; }

  void append(Index index, const Entry& entry) override {
    IKADA_ASSERT(index == log_.last().index + 1);
    log_.append(entry);
    offsets_.push_back(entries_.size());
    encode_onto(entries_, entry);
  }

  void restart_log(LogPosition, const Membership&) override {
    throw std::logic_error("a follower that never lags was sent a snapshot");
  }

  EntryRun entries_for(NodeId, Index first, Index last) override {
    const size_t offset = offsets_.at(offsets_.size() - 1 - (log_.last().index - first));
    return leading_entries(Bytes(entries_).substr(offset), last - first + 1, kMaxEntryBytes);
  }

 private:
  NodeId id_;
  Inboxes& inboxes_;
  std::string mail_;
  LogOutline log_{{}, founders()};
  std::string entries_;
  std::vector<size_t> offsets_;
  Random random_;
  Raft raft_;
};

// Its clock stops once the first server leads.
class Group {
 public:
  Group() {
    for (uint32_t id = 1; id <= kVoters; ++id) servers_.emplace_back(NodeId{id}, inboxes_);
    for (; leader().leading() == nullptr; settle()) now_ += 10ms;
  }

  Raft& leader() { return servers_.front().raft(); }
  Instant now() const { return now_; }

  void settle() {
    do {
      for (Server& server : servers_) server.take_turn(now_);
    } while (!std::ranges::all_of(inboxes_, &std::string::empty));
    for (Server& server : servers_) server.forget_entries();
  }

 private:
  Instant now_;
  Inboxes inboxes_;
  std::deque<Server> servers_;
};

// One iteration is one entry, from its proposal to its commit.
void replicate(benchmark::State& state) {
  const std::string command(state.range(0), 'x');
  const int64_t together = state.range(1);
  Group group;
  while (state.KeepRunningBatch(together)) {
    std::optional<Index> last;
    for (int64_t i = 0; i < together; ++i) last = group.leader().leading()->propose(command);
    group.settle();
    IKADA_ASSERT(last == group.leader().commit());
  }
  state.SetItemsProcessed(state.iterations());
}

// One iteration is one ReadIndex round, which any number of reads may share.
void read_index(benchmark::State& state) {
  Group group;
  while (state.KeepRunning()) {
    const uint64_t ticket = group.leader().request_read(group.now());
    group.settle();
    IKADA_ASSERT(group.leader().read_grant().ticket >= ticket);
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(replicate)
    ->Name("raft/replicate")
    ->ArgNames({"bytes", "together"})
    ->ArgsProduct({{100, kMaxEntryPayloadBytes}, {1, 256}});
BENCHMARK(read_index)->Name("raft/read_index");

}  // namespace
}  // namespace ikada::micro
