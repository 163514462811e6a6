#include "client/core.h"

#include "base/overloaded.h"

namespace ikada::client {
namespace {

using namespace protocol;

constexpr std::string_view kReadOnly = "the key in these settings is read-only";

bool refuse(const Callback& done, std::string_view reason) {
  done({.status = Status::kRefused, .reason = reason});
  return true;
}

}  // namespace

Core::Core(Port& port, const Clock& clock, std::vector<Address> nodes, const LaneOptions& options,
           uint64_t seed)
    : clock_(clock),
      read_only_(options.read_only),
      random_(seed),
      transport_(port, clock, random_.next()),
      router_(transport_, std::move(nodes)),
      writes_(router_, options, random_.next()),
      reads_(router_, options, random_.next()) {}

bool Core::write(const Operation& operation, Callback done) {
  if (read_only_) return refuse(done, kReadOnly);
  if (const Bytes limit = broken_limit(operation); !limit.empty()) return refuse(done, limit);
  return writes_.submit(operation, done, now());
}

bool Core::commit(const Txn& txn, WriteOptions options, Callback done) {
  return write(protocol::Transact{options.id, txn.guards_, txn.then_, txn.otherwise_},
               std::move(done));
}

bool Core::get(Bytes key, ReadOptions options, Callback done, Snapshot* snapshot) {
  if (key.size() > kMaxKeyBytes) return refuse(done, kKeyTooLong);
  return reads_.submit(key, {options, snapshot}, done, now());
}

bool Core::scan(const Scan& scan, ReadOptions options, Callback done, Snapshot* snapshot) {
  if (scan.limit == 0) return refuse(done, "a scan's limit must be at least 1");
  if (!well_formed(Read{.query = scan})) return refuse(done, kKeyTooLong);
  return reads_.submit(scan, {options, snapshot}, done, now());
}

void Core::close(const Snapshot& snapshot) {
  if (!snapshot.replica) return;
  router_.send(*snapshot.replica, CloseSnapshot{snapshot.id});
  transport_.flush();
}

bool Core::receive(Address from, Authority /*sender*/, Bytes message, Instant now) {
  polled_at_ = now;
  const auto envelope = decode<Envelope>(message);
  return envelope &&
         std::visit(
             Overloaded{
                 [&](const WriteReply& reply) { return writes_.handle(reply, now); },
                 [&](const ReadReply& reply) { return reads_.handle(from, reply, now); },
                 [&](const SessionOpened& opened) { return writes_.handle(opened, now), true; },
                 [&](const Moved& moved) { return router_.handle(from, moved), true; },
                 [](const auto&) { return false; },
             },
             envelope->message);
}

bool Core::poll() {
  const bool any = transport_.poll(*this);
  polled_at_.reset();
  const Instant now = clock_.now();
  writes_.tick(now);
  reads_.tick(now);
  flush();
  return any;
}

void Core::flush() {
  const Instant now = clock_.now();
  router_.refresh(now);
  writes_.send(now);
  reads_.send(now);
  transport_.flush();
}

Instant Core::deadline() const {
  return std::min({transport_.deadline(), writes_.deadline(), reads_.deadline()});
}

}  // namespace ikada::client
