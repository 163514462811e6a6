#include "dataplane/shards/tenants.h"

#include "base/or_fatal.h"
#include "base/shard_ids.h"
#include "dataplane/shards/placement.h"

namespace ikada::dataplane {

ReplicaOptions Tenants::options_for(ShardId shard) const {
  ReplicaOptions options = options_.replica;
  options.id.shard = shard;
  options.founders = founders_of(shard, options.founders, options_.replicas);
  return options;
}

// A node that joins a cluster of one shard can be there for no other.
bool Tenants::is_held_from_the_start(ShardId shard) const {
  if (options_.replica.founders.empty()) return options_.shards() == 1;
  return std::ranges::contains(options_for(shard).founders, options_.node(), &Member::id);
}

void Tenants::open_all() {
  for (const ShardId shard : shard_ids(options_.shards())) {
    if (!options_.owns(shard)) continue;
    const Shelf::State state = shelf_.state_of(shard);
    if (state == Shelf::State::kHeld) {
      move_in(shard, shelf_.open(shard));
    } else if (state == Shelf::State::kDropped) {
      or_fatal(shelf_.drop(shard));
    } else if (is_held_from_the_start(shard)) {
      move_in(shard, shelf_.create(options_for(shard), {}, commons_.random));
    }
  }
}

void Tenants::move_in(ShardId shard, Expected<ReplicaFiles> files) {
  if (!files) throw Fatal(files.error().message);
  ReplicaOptions options = options_for(shard);
  options.store.shared_frames = &frames_;
  tenants_[shard.value] = std::make_unique<Tenant>(std::move(options), *files, commons_);
  held_.add(shard);
}

void Tenants::drop(ShardId shard) {
  find(shard)->close();
  tenants_[shard.value].reset();
  held_.remove(shard);
  commons_.agenda.set_deadline(shard, kNever);
  or_fatal(shelf_.drop(shard));
}

Member Tenants::as_learner(const Replica& replica) const {
  const wal::Log& log = replica.parts().log;
  return {options_.node(), options_.base, log.incarnation(), Seat::kLearner, log.since()};
}

bool Tenants::is_removed(const Replica& replica) const {
  const Membership& committed =
      commons_.courier.atlas()[replica.parts().options.id.shard].membership;
  // A leader that has been removed first hands over.
  return committed.shuts_out(as_learner(replica)) && replica.parts().raft.leading() == nullptr;
}

void Tenants::drop_if_removed(ShardId shard) {
  // A node that leaves a cluster of one shard keeps the only thing that it has.
  if (options_.shards() == 1) return;
  const Tenant* tenant = find(shard);
  if (tenant != nullptr && tenant->replica() != nullptr && is_removed(*tenant->replica())) {
    drop(shard);
  }
}

Expected<Member> Tenants::add(ShardId shard, Index based_on) {
  const Membership& known = commons_.courier.atlas()[shard].membership;
  if (based_on == Index{} || based_on < known.index) {
    return fail("the membership has changed in the meantime");
  }
  const bool is_current = based_on == known.index;
  if (is_current && known.find(options_.node()) != nullptr) {
    return fail("this node is a member already");
  }
  if (const Tenant* tenant = find(shard)) {
    const Replica* old = tenant->replica();
    if (old != nullptr && old->parts().log.since() == based_on) return as_learner(*old);
    if (old != nullptr && is_current && known.would_admit(as_learner(*old)))
      return as_learner(*old);
    if (old != nullptr ? !is_removed(*old) : !is_current) {
      return fail("this node has yet to learn that its last replica was removed");
    }
    drop(shard);
  }
  auto files = shelf_.create(options_for(shard), based_on, commons_.random);
  if (!files) return fail(files);
  move_in(shard, std::move(files));
  const Replica* replica = find(shard)->replica();
  if (replica == nullptr) return fail(find(shard)->status().detail);
  return as_learner(*replica);
}

}  // namespace ikada::dataplane
