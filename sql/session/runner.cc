#include "sql/session/runner.h"

#include <absl/cleanup/cleanup.h>

#include "sql/types/timestamp.h"

namespace ikada::sql {
namespace {

constexpr Duration kRetryPatience = 30s;
constexpr Duration kFirstBackoff = 200us;
constexpr Duration kMaxBackoff = 50ms;

std::optional<Error> error_from(auto action) {
  try {
    action();
    return {};
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace

// Neither a write nor a linearizable read ever rests on stale reads.
Runner::Work& Runner::work_for(const Node& statement) {
  const bool writing = writes(statement);
  const bool stale = settings_.reads_stale() && !writing;
  if (!stale && work_ && work_->transaction.reader().is_stale()) {
    if (work_->observed && writing)
      throw Error(state::kReadOnlyTransaction,
                  "a transaction that has made stale reads cannot write");
    if (work_->observed)
      throw Error(state::kActiveTransaction,
                  "a transaction that has made stale reads cannot make linearizable ones");
    work_.reset();
  }
  if (!work_)
    work_.emplace(store_, *database_, ReadOptions{stale, stale ? identity_.local_node : 0});
  return *work_;
}

// An error that came of a catalog taken on trust counts only if that catalog was current.
std::optional<Error> Runner::attempt(absl::FunctionRef<void(Work&)> body) {
  std::optional<Error> error = error_from([&] { body(*work_); });
  if (!error || error->code == state::kSerializationFailure || error->code == state::kUnavailable ||
      error->code == state::kOutcomeUnknown)
    return error;
  std::optional<Error> doubt = error_from([&] { work_->transaction.reader().check_assumption(); });
  return doubt ? doubt : error;
}

void Runner::with_retries(const Node& statement, absl::FunctionRef<void(Work&)> body) {
  const Instant deadline = Instant::clock::now() + kRetryPatience;
  for (Duration backoff{};; backoff = std::clamp(2 * backoff, kFirstBackoff, kMaxBackoff)) {
    Work& work = work_for(statement);
    work.catalog.begin_statement(backoff == Duration{} && !work.observed);
    std::optional<Error> error = attempt(body);
    if (!error) return;
    if (error->code != state::kSerializationFailure || work.observed ||
        Instant::clock::now() >= deadline)
      throw std::move(*error);
    work_.reset();
    // At random, so that rivals do not meet again at once.
    store_.pacer().pause(Instant::clock::now() + random_.between(Duration{}, backoff));
  }
}

Description Runner::describe(Source& source, std::span<const Type> declared) {
  std::optional<Description> description = describe_unplanned(source, declared);
  if (description) return std::move(*description);
  with_retries(source.node(), [&](Work& work) {
    description = describe_planned(source, declared, work.catalog);
    work.transaction.reader().check_assumption();
  });
  return std::move(*description);
}

std::string Runner::run(const Call& call, Peer& peer, bool then_commit) {
  if (settings_.read_only() && writes(call.source.node()))
    throw Error(state::kReadOnlyTransaction, "cannot write in a read-only transaction");
  std::string tag;
  const auto supply = [this](Ambient which) { return ambient(which); };
  with_retries(call.source.node(), [&](Work& work) {
    Outbox outbox(peer, work.transaction.reader(), settings_.shows(Severity::kNotice));
    const absl::Cleanup note_if_seen = [&] { work.observed |= outbox.released(); };
    Context context{work.transaction, work.catalog, outbox, supply};
    tag = run_command(call, context);
    if (then_commit) work.transaction.commit();
    outbox.release();
  });
  if (then_commit) work_.reset();
  return tag;
}

void Runner::commit() {
  const absl::Cleanup end = [&] { work_.reset(); };
  if (work_) work_->transaction.commit();
}

Value Runner::ambient(Ambient which) const {
  switch (which) {
    case Ambient::kNow:
      return local_timestamp(work_->started, settings_.time_zone());
    case Ambient::kUser:
      return identity_.user;
    case Ambient::kDatabase:
      return identity_.database;
    case Ambient::kSchema:
      return std::string(kOnlySchema);
    default:
      return "PostgreSQL " + settings_.show("server_version").value;
  }
}

}  // namespace ikada::sql
