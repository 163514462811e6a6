#include "dataplane/worker.h"

#include <algorithm>

#include "base/overloaded.h"
#include "protocol/commands.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

bool is_for_clients(Bytes encoded) {
  const auto command = decode<Command>(encoded);
  return command && !std::holds_alternative<Verify>(*command);
}

// The one place that decides what each kind of key may send.
bool may_send(Authority sender, const Message& message) {
  const bool admin = sender == Authority::kAdmin;
  return std::visit(Overloaded{
                        [&](const PeerMessage&) { return sender == Authority::kPeer; },
                        [&](const ChangeMembership&) { return admin; },
                        [&](const TransferLeadership&) { return admin; },
                        [&](const Submit& submit) {
                          return admin || (sender == Authority::kReadWrite &&
                                           is_for_clients(submit.command.bytes));
                        },
                        [](const auto&) { return true; },
                    },
                    message);
}

}  // namespace

Worker::Worker(ReplicaOptions options, ReplicaFiles files, Port& wire, link::LinkOptions link,
               const Clock& clock, uint64_t seed)
    : options_(std::move(options)),
      files_(files),
      disk_(files.log.disk),
      clock_(clock),
      random_(seed),
      port_(wire, clock, knowing_members(std::move(link))),
      transport_(port_, clock, random_.next()) {
  open_replica();
}

link::LinkOptions Worker::knowing_members(link::LinkOptions link) const {
  link.is_node = [this](Address address) {
    return replica_ &&
           std::ranges::count(replica_->parts().peers.members(), address, &Member::address) > 0;
  };
  return link;
}

void Worker::open_replica() {
  replica_.emplace(options_, files_, transport_, clock_, random_, counters_);
}

bool Worker::turn() {
  disk_.poll();
  bool busy = transport_.poll(*this);
  const Instant now = clock_.now();

  // Entries leave for the followers and the disk before any time is spent on applying.
  replica_->replicate(now);
  transport_.flush();
  busy |= disk_.poll();

  busy |= replica_->serve(now);
  transport_.flush();
  return disk_.poll() || busy;
}

bool Worker::poll() {
  try {
    return turn();
  } catch (const Damage&) {
    // Recovery is the one place that knows how to cut a damaged log and ask for the rest.
    replica_->close();
    open_replica();
    return true;
  }
}

bool Worker::receive(Address from, Authority sender, Bytes message, Instant now) {
  const auto envelope = decode<Envelope>(message);
  return envelope && envelope->shard == options_.id.shard && may_send(sender, envelope->message) &&
         replica_->handle(from, envelope->message, now);
}

}  // namespace ikada::dataplane
