#include "client/coordinator.h"

#include "client/moves.h"

namespace ikada::client {
namespace {

using namespace protocol;

// How much of a transaction passes through a shard well within one settling interval.
constexpr size_t kBytesPerInterval = 512 * kKiB;

// The results of one branch from the shards that have prepared.
class Branch {
 public:
  void add(Bytes encoded) {
    const auto result = take_front<OperationResult>(encoded);
    if (const auto* decided = std::get_if<Decided>(&result)) {
      steps_ += decided->steps;
    } else {
      declined_ = std::get<Declined>(result);
    }
  }

  Bytes steps() const { return steps_; }

  // The home needs the steps only to file them under an id.
  std::string for_home(bool has_id) const {
    if (declined_) return encode(OperationResult(*declined_));
    if (steps_.size() > (has_id ? kMaxFiledReplyBytes : kMaxReplyBytes)) {
      return encode(OperationResult(Declined::kReplyTooLarge));
    }
    return encode(OperationResult(Decided{.steps = has_id ? steps() : Bytes()}));
  }

 private:
  std::optional<Declined> declined_;
  std::string steps_;
};

// One try, under one TxnId. Each step asks, and the next reads the answers.
class Attempt {
 public:
  Attempt(Errand& errand, Shards& shards, const SplitTxn& txn, TxnId id)
      : errand_(errand), shards_(shards), txn_(txn), id_(id), replies_(txn.parts().size()) {}

  void prepare(unsigned earlier_attempts);

  // Returns false, having asked nothing, unless all the others have prepared.
  bool decide();

  // Returns false if the ruling is unknown.
  bool learn_ruling();

  void finish();
  void forget();

  bool worth_repeating() const { return worth_repeating_; }

 private:
  WriteLane& lane(size_t part) { return shards_[txn_.parts()[part].shard].moves(); }
  size_t home() const { return txn_.others().size(); }
  void fail_by(const Result& reply);
  void conclude(OperationResult result);

  Errand& errand_;
  Shards& shards_;
  const SplitTxn& txn_;
  TxnId id_;
  std::vector<Result> replies_;  // one for each part
  std::array<Branch, 2> branches_;
  Ruling ruling_ = Ruling::kAbort;
  bool worth_repeating_ = false;
};

// An earlier attempt may have been taken for dead because the cluster is slow.
void Attempt::prepare(unsigned earlier_attempts) {
  const size_t intervals = txn_.bytes() / kBytesPerInterval + std::min(earlier_attempts, 2U);
  const auto patience = static_cast<uint8_t>(std::min<size_t>(intervals, kMaxPatience));
  for (size_t part = 0; part < home(); ++part) {
    ask(errand_, lane(part), Prepare{id_, patience, txn_.parts()[part].as_txn()}, replies_[part]);
  }
}

// The reply is Locked, or there is none. The transaction has not happened.
void Attempt::fail_by(const Result& reply) {
  worth_repeating_ = reply.status != Status::kUnavailable && reply.status != Status::kRefused;
  errand_.outcome = {reply.status == Status::kRefused ? Status::kRefused : Status::kUnavailable,
                     reply.status == Status::kUnknown ? Errand::kSilence
                     : reply.ok()                     ? Errand::kLocked
                                                      : reply.reason};
}

bool Attempt::decide() {
  Decide decide{
      .txn = id_, .fingerprint = txn_.fingerprint(), .part = txn_.home().as_txn(txn_.id())};
  for (size_t part = 0; part < home(); ++part) {
    const std::optional<Prepared> prepared = answer_in<Prepared>(replies_[part]);
    if (!prepared || !well_formed(*prepared)) return fail_by(replies_[part]), false;
    decide.prepared.add(txn_.parts()[part].shard);
    decide.others.guards_held &= prepared->guards_held;
    branches_[0].add(prepared->then);
    branches_[1].add(prepared->otherwise);
  }
  if (errand_.late()) return false;
  const std::string then = branches_[0].for_home(!txn_.id().empty());
  const std::string otherwise = branches_[1].for_home(!txn_.id().empty());
  decide.others = {decide.others.guards_held, then, otherwise};
  if (encoded_size(Command(Write{}), decide) + kKiB / 2 > kMaxWriteRequestBytes) {
    return fail_by(failure(Declined::kReplyTooLarge)), false;
  }
  errand_.outcome = {Status::kUnknown, "no answer came in time; the transaction may have happened"};
  ask(errand_, lane(home()), decide, replies_[home()]);
  return true;
}

bool Attempt::learn_ruling() {
  const Result& reply = replies_[home()];
  if (reply.status == Status::kUnknown) return false;
  const std::optional<Ruled> ruled = answer_in<Ruled>(reply);
  if (!ruled) return fail_by(reply), true;
  const auto result = decode<OperationResult>(ruled->result);
  if (!result || !well_formed(*result)) return false;
  ruling_ = ruled->ruling;
  conclude(*result);
  return true;
}

void Attempt::conclude(OperationResult result) {
  auto* decided = std::get_if<Decided>(&result);
  std::string steps;
  if (decided != nullptr) {
    if (txn_.id().empty()) steps = branches_[decided->guards_held ? 0 : 1].steps();
    decided->steps = steps += decided->steps;
    decided->version = {};  // each shard has given its part a version of its own
  }
  ResultView view;
  describe(result, view);
  errand_.outcome = copy_of(view);
  if (decided != nullptr) txn_.reorder(decided->guards_held, errand_.outcome);
}

void Attempt::finish() {
  for (size_t part = 0; part < home(); ++part) {
    if (answer_in<Locked>(replies_[part])) continue;
    ask(errand_, lane(part), Finish{id_, ruling_}, replies_[part]);
  }
}

void Attempt::forget() {
  if (ruling_ == Ruling::kAbort) return;
  Forget forget{id_};
  for (size_t part = 0; part < home(); ++part) {
    if (answer_in<Finished>(replies_[part])) forget.finished.add(txn_.parts()[part].shard);
  }
  Callback ignore = [](const ResultView&) {};
  submit(lane(home()), forget, ignore, errand_.now());
}

}  // namespace

Task commit_across(Errand& errand, Shards& shards, SplitTxn txn) {
  // It comes after the client's earlier writes. Those may wait for locks, so it takes none first.
  Result ended;
  for (const SplitTxn::Part& part : txn.parts()) {
    WriteLane& writes = shards[part.shard].writes;
    errand.ask(ended, [&](Callback& keep) { return writes.after_all(std::move(keep)), true; });
  }
  co_await errand.answers();

  WriteLane& home = shards[txn.home().shard].moves();
  for (unsigned attempts = 0;; ++attempts) {
    while (!errand.late() && !home.seek_session(errand.now())) co_await errand.next_poll();
    if (errand.late()) co_return;

    Attempt attempt(errand, shards, txn,
                    {txn.home().shard, home.seek_session(errand.now()), home.next_txn_number()});
    attempt.prepare(attempts);
    co_await errand.answers();
    if (attempt.decide()) {
      co_await errand.answers();
      if (!attempt.learn_ruling()) co_return;
    }
    attempt.finish();
    co_await errand.answers();
    attempt.forget();
    if (!attempt.worth_repeating()) co_return;
    co_await errand.backoff(attempts);
  }
}

}  // namespace ikada::client
