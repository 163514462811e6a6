#include "dataplane/worker.h"

namespace ikada::dataplane {

Worker::Worker(ReplicaOptions options, ReplicaFiles files, Port& port, const Clock& clock,
               uint64_t seed)
    : options_(std::move(options)),
      files_(files),
      disk_(files.log.disk),
      clock_(clock),
      random_(seed),
      transport_(port, clock, options_.id.cluster, random_.next()) {
  open_replica();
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

bool Worker::receive(Address from, Bytes message, Instant now) {
  const auto envelope = decode<protocol::Envelope>(message);
  return envelope && envelope->shard == options_.id.shard &&
         replica_->handle(from, envelope->message, now);
}

}  // namespace ikada::dataplane
