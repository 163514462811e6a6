#include "dataplane/replica/settler.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

// Few enough for one datagram, and for one Write.
constexpr size_t kBatchBytes = 1000;
static_assert(kBatchBytes / sizeof(Release) < kMaxOperationsPerRequest);

}  // namespace

// Followers keep marks too, so that a new leader need not start counting afresh.
void Settler::advance(Instant now) {
  if (now < next_interval_) return;
  next_interval_ = now + parts_.options.settle_interval;
  if (parts_.raft.leading() != nullptr) {
    settle_locks();
    settle_rulings();
    flush();
  }
  if (marks_.full()) marks_.pop();
  marks_.push() = {parts_.machine.locks().newest_hold(), parts_.machine.rulings().newest_serial()};
}

Settler::Mark Settler::mark_before(size_t intervals) const {
  return intervals < marks_.size() ? marks_[marks_.size() - 1 - intervals] : Mark{};
}

void Settler::settle_locks() {
  const storage::Locks& locks = parts_.machine.locks();
  for (const auto& [txn, holder] : locks.prepared()) {
    if (holder->hold > mark_before(holder->prepare().patience).hold) continue;
    // A faulty client may name a home that does not exist, and that will never rule.
    if (txn.home.value < parts_.options.shards) {
      queue(txn.home, Inquire{txn});
    } else {
      queue(parts_.options.id.shard, Finish{txn, Ruling::kAbort});
    }
  }
  for (const auto& [id, holder] : locks.fences()) {
    if (holder->hold <= mark_before(holder->fence().patience).hold) {
      queue(parts_.options.id.shard, Release{id});
    }
  }
}

void Settler::settle_rulings() {
  for (const auto& [txn, record] : parts_.machine.rulings().records()) {
    if (record.serial > mark_before(0).serial) continue;
    const Finish finish{txn, record.ruling};
    record.unfinished.for_each([&](ShardId shard) {
      if (shard.value < parts_.options.shards) return queue(shard, finish);
      queue(parts_.options.id.shard, Forget{finish.txn, ShardSet::only(shard)});
    });
  }
}

bool Settler::handle(const WriteReply& reply) {
  if (reply.session || reply.sequence >= parts_.options.shards) return false;
  const ShardId answerer{static_cast<uint16_t>(reply.sequence)};
  const auto follow_up = [&](const OperationResult& result) {
    const auto* answered = std::get_if<Answered>(&result);
    const auto answer = answered != nullptr ? decode<Answer>(answered->answer) : std::nullopt;
    if (!answer) return false;
    if (const auto* ruled = std::get_if<Ruled>(&*answer)) {
      queue(parts_.options.id.shard, Finish{ruled->txn, ruled->ruling});
    } else if (const auto* finished = std::get_if<Finished>(&*answer)) {
      if (finished->txn.home == parts_.options.id.shard) {
        queue(finished->txn.home, Forget{finished->txn, ShardSet::only(answerer)});
      }
    }
    return true;
  };
  const bool well_formed = all_decoded<OperationResult>(reply.results.bytes, follow_up);
  flush();
  return well_formed;
}

void Settler::queue(ShardId to, const Move& move) {
  std::string& operations = queued_[to];
  encode_onto(operations, Operation(Across{encode(move)}));
  if (operations.size() >= kBatchBytes) send(to, operations);
}

void Settler::flush() {
  for (auto& [to, operations] : queued_) send(to, operations);
  queued_.clear();
}

// The reply echoes the attempt and the sequence number, which so name both shards.
void Settler::send(ShardId to, std::string& operations) {
  if (operations.empty()) return;
  const std::string command =
      encode(Command(Write{.sequence = to.value, .floor = to.value, .operations = {operations}}));
  parts_.peers.send_to_shard(to, Submit{parts_.options.id.shard.value, {command}});
  operations.clear();
}

}  // namespace ikada::dataplane
