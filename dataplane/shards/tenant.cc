#include "dataplane/shards/tenant.h"

namespace ikada::dataplane {

Tenant::Tenant(ReplicaOptions options, ReplicaFiles files, Commons commons)
    : options_(std::move(options)),
      commons_(commons),
      disk_(files.log.disk),
      log_(files.log.file, commons.agenda, shard()),
      pages_(files.pages.file, commons.agenda, shard()),
      meter_(commons.profile) {
  open();
}

void Tenant::open() {
  try {
    replica_.emplace(options_, ReplicaFiles{{disk_, log_}, {disk_, pages_}}, commons_.courier,
                     commons_.clock, commons_.random, counters_, meter_);
  } catch (const Damage& damage) {
    if (options_.shards == 1) throw;
    failure_ = damage.what();
  }
  commons_.agenda.stop_watching(shard());
  // Waiting has completed the other replicas' operations too.
  commons_.agenda.note_completions();
  commons_.agenda.wake(shard());
}

void Tenant::close() {
  if (replica_) replica_->close();
  commons_.agenda.stop_watching(shard());
  commons_.agenda.note_completions();
}

bool Tenant::takes(const protocol::Message& message) const {
  return replica_ && (!std::holds_alternative<protocol::Locate>(message) ||
                      !replica_->parts().peers.members().empty());
}

void Tenant::report(ShardReport& report, Instant now) const {
  if (replica_) return replica_->report(report, now);
  report = {.shard = shard(), .own = pulse(now)};
}

protocol::ReplicaStatus Tenant::status() const {
  if (replica_) return replica_->status();
  return {.node = options_.id.node,
          .condition = protocol::Condition::kFailed,
          .detail = failure_,
          .counters = counters_,
          .setup = options_.setup};
}

}  // namespace ikada::dataplane
