#include "dataplane/replica/intake.h"

#include "protocol/sharding.h"

namespace ikada::dataplane {

using namespace protocol;

namespace {

// It deletes, unlocks, or has an id under which it may have been done before.
bool is_worth_logging_when_full(const Operation& operation) {
  const std::optional<Transact> txn = transaction_in(operation);
  if (!txn)
    return std::holds_alternative<Delete>(operation) || std::holds_alternative<Across>(operation);
  return !txn->id.empty() || all_decoded<Step>(txn->then, [](const Step& step) {
    return !std::holds_alternative<Put>(step);
  });
}

}  // namespace

void Intake::set_budget(bool checkpoint_overdue) {
  const raft::Leader* leader = parts_.raft.leading();
  budget_bytes_ = 0;
  if (leader == nullptr || checkpoint_overdue || parts_.restoring()) return;
  disk_full_ = !leader->majority_has_disk_space();
  // A leader that alone is full is about to hand over, and its successor need refuse nothing.
  if (parts_.disk_full() && !disk_full_) return;
  budget_bytes_ = static_cast<int64_t>(parts_.options.max_unapplied_bytes -
                                       parts_.log.bytes_after(parts_.machine.next_index() - 1));
}

// Only time spent leading counts, so ticks can run slow but never fast.
void Intake::tick(Instant now) {
  raft::Leader* leader = parts_.raft.leading();
  if (leader == nullptr) {
    next_tick_ = kNever;
  } else if (next_tick_ == kNever ||
             (now >= next_tick_ && leader->propose(encode(Command(Tick{}))))) {
    next_tick_ = now + parts_.options.tick_interval;
  }
}

bool Intake::handle(Address from, const Submit& submit) {
  const std::optional<Command> decoded = checked_command(submit.command.bytes);
  if (!decoded || std::holds_alternative<Tick>(*decoded)) return false;
  const auto* write = std::get_if<Write>(&*decoded);
  if (write != nullptr && !belongs_to(*write, parts_.options.id.shard, parts_.options.shards)) {
    return false;
  }
  raft::Leader* leader = parts_.raft.leading();
  if (leader == nullptr) return parts_.peers.reply(from, parts_.moved()), true;

  if (std::exchange(term_, parts_.raft.term()) != parts_.raft.term()) waiting_.clear();
  if (budget_bytes_ <= 0 || waiting_.full()) return shed();

  const uint64_t pages = disk_full_ ? 0 : extra_pages_for(*decoded);
  const Room room = room_for(pages);
  if (room == Room::kNotYet) {
    if (deferred_) return shed();
    deferred_ = {from, submit.attempt, std::string(submit.command.bytes), pages};
    return true;
  }

  const bool fits = room == Room::kEnough;
  const Bytes command =
      disk_full_ || !fits ? without_new_data(submit.command.bytes) : submit.command.bytes;
  const std::optional<Index> index = leader->propose(command);
  if (!index) return shed();
  if (fits && pages > 0) {
    promised_pages_ += pages;
    promised_through_ = *index;
  }
  budget_bytes_ -= static_cast<int64_t>(command.size());
  waiting_.push() = {*index, from, submit.attempt};
  parts_.meter.admitted_write(*index);
  return true;
}

// No checkpoint can free pages in the middle of a transaction, so it must not run out of them.
Intake::Room Intake::room_for(uint64_t pages) {
  if (parts_.machine.applied() >= promised_through_) promised_pages_ = 0;
  if (pages == 0 || parts_.store.seek_room(promised_pages_ + pages)) return Room::kEnough;
  return promised_pages_ == 0 && parts_.store.growth_refused() ? Room::kNone : Room::kNotYet;
}

bool Intake::resume() {
  if (!deferred_) return false;
  const bool leads = parts_.raft.leading() != nullptr;
  if (leads && (budget_bytes_ <= 0 || room_for(deferred_->pages) == Room::kNotYet)) return false;
  const Deferred due = *std::exchange(deferred_, std::nullopt);
  handle(due.client, Submit{due.attempt, {due.command}});
  return true;
}

bool Intake::shed() {
  ++parts_.meter.totals.writes_shed;
  return true;
}

// At worst each step copies a leaf of its own, and what it writes half fills new ones.
uint64_t Intake::extra_pages_for(const Command& command) const {
  const auto* write = std::get_if<Write>(&command);
  if (write == nullptr || write->operations.bytes.size() <= kMaxEntryPayloadBytes) return 0;
  uint64_t steps = 0;
  for (Bytes rest = write->operations.bytes; !rest.empty();) {
    const std::optional<Transact> txn = transaction_in(take_front<Operation>(rest));
    if (!txn) continue;
    for (Bytes branch : {txn->then, txn->otherwise}) {
      while (!branch.empty())
        steps += std::holds_alternative<Fetch>(take_front<Step>(branch)) ? 0 : 1;
    }
  }
  const uint64_t new_pages = 3 * write->operations.bytes.size() / storage::kPageBytes;
  if (steps <= storage::Transactor::kSmallKeys &&
      write->operations.bytes.size() < 2 * kMaxValueBytes)
    return 0;
  return std::min(steps + steps / 8, parts_.store.used_pages()) + new_pages + steps / 64;
}

// The refusal goes through the log, so that it is final: a repeat of the request, arriving when
// there is space again, gets the same answer.
Bytes Intake::without_new_data(Bytes command) {
  auto decoded = *decode<Command>(command);
  auto* write = std::get_if<Write>(&decoded);
  if (write == nullptr) return command;
  Bytes operations = std::exchange(write->operations.bytes, {});
  write->disk_full = true;
  rewritten_ = encode(decoded);
  while (!operations.empty()) {
    const auto operation = take_front<Operation>(operations);
    encode_onto(rewritten_, is_worth_logging_when_full(operation) ? operation : Put{});
  }
  return rewritten_;
}

std::optional<Intake::Waiting> Intake::take(Index index) {
  // In a later term, another leader's entry may have taken that index.
  if (term_ != parts_.raft.term()) waiting_.clear();
  while (!waiting_.empty() && waiting_.front().index < index) waiting_.pop();
  if (waiting_.empty() || waiting_.front().index != index) return {};
  const Waiting waiting = waiting_.front();
  waiting_.pop();
  return waiting;
}

void Intake::opened(Index index, const SessionOpened& opened) {
  if (const auto waiting = take(index)) parts_.peers.reply(waiting->client, opened);
}

void Intake::answered(Index index, const WriteReply& reply) {
  const auto waiting = take(index);
  if (!waiting) return;
  WriteReply addressed = reply;
  addressed.attempt = waiting->attempt;
  parts_.peers.reply(waiting->client, addressed);
}

}  // namespace ikada::dataplane
