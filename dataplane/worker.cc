#include "dataplane/worker.h"

#include <algorithm>

#include "protocol/authority.h"

namespace ikada::dataplane {

using namespace protocol;

Worker::Worker(ReplicaOptions options, ReplicaFiles files, Port& wire, link::LinkOptions link,
               const Clock& clock, uint64_t seed)
    : options_(std::move(options)),
      files_(files),
      disk_(files.log.disk),
      clock_(clock),
      random_(seed),
      profile_(clock),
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
  replica_.emplace(options_, files_, transport_, clock_, random_, counters_, meter_);
}

bool Worker::turn() {
  profile_.begin_turn(Stage::kDisk);
  const bool had_work = disk_.poll() || was_busy_;
  profile_.enter(Stage::kReceive);
  bool busy = transport_.poll(*this);

  // Entries leave for the followers and the disk before any time is spent on applying.
  const Instant now = profile_.enter(Stage::kReplicate);
  replica_->replicate(now);
  busy |= flush();

  busy |= replica_->serve(now);
  busy |= flush();
  profile_.end_turn(had_work || busy);
  return was_busy_ = busy;
}

bool Worker::flush() {
  profile_.enter(Stage::kSend);
  transport_.flush();
  profile_.enter(Stage::kDisk);
  meter_.replied();
  return disk_.poll();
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

void Worker::report(Report& report) const {
  report.taken = last_turn();
  report.worker = profile_.metrics();
  report.datagrams_received = port_.incoming().datagrams;
  report.datagrams_sent = port_.outgoing().datagrams;
  report.bytes_received = port_.incoming().bytes;
  report.bytes_sent = port_.outgoing().bytes;
  report.datagrams_dropped = transport_.dropped();
  report.shards.resize(1);
  replica_->report(report.shards.front(), report.taken);
}

void Worker::ask_for_pulses() {
  replica_->ask_for_pulses();
  transport_.flush();
}

bool Worker::receive(Address from, Authority sender, Bytes message, Instant now) {
  profile_.enter(Stage::kHandle, now);
  const auto envelope = decode<Envelope>(message);
  return envelope && envelope->shard == options_.id.shard && may_send(sender, envelope->message) &&
         replica_->handle(from, envelope->message, now);
}

}  // namespace ikada::dataplane
