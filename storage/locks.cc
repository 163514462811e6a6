#include "storage/locks.h"

namespace ikada::storage {
namespace {

using namespace protocol;

// Older than any real hold, so the cluster ends it at the next settling interval.
constexpr uint64_t kLowered = 0;

bool covers(const Locks::Holder& holder, Keyspace keyspace, const Access& access) {
  const Fence& fence = holder.fence();
  return fence.everything ||
         (holder.keyspace == keyspace && access.overlaps(fence.begin, bounded(fence.end)));
}

bool takes_locks(Bytes encoded) {
  const std::optional<Move> move = decode<Move>(encoded);
  return move && broken_limit(Across{encoded}).empty() &&
         (std::holds_alternative<Prepare>(*move) || std::holds_alternative<Fence>(*move));
}

Claims::Claimant claimant_of(const Locks::Holder& holder) {
  return {holder.hold, holder.keyspace, holder.prepare().part};
}

const Locks::Holder* find_in(const auto& holders, const auto& name) {
  const auto found = holders.find(name);
  return found == holders.end() ? nullptr : found->second.get();
}

}  // namespace

const Locks::Holder* Locks::find(const TxnId& txn) const { return find_in(prepared_, txn); }
const Locks::Holder* Locks::find_fence(uint64_t id) const { return find_in(fences_, id); }

const Locks::Holder& Locks::acquire(Keyspace keyspace, Bytes move) {
  const Holder* holder = add({++newest_hold_, keyspace, false, std::string(move)});
  IKADA_ASSERT(holder != nullptr);
  return *holder;
}

const Locks::Holder* Locks::add(Holder holder) {
  auto owned = std::make_unique<Holder>(std::move(holder));
  Holder* added = owned.get();
  added->move = *decode<Move>(added->encoded);
  const bool is_fence = std::holds_alternative<Fence>(added->move);
  std::unique_ptr<Holder>& place =
      is_fence ? fences_[added->fence().id] : prepared_[added->prepare().txn];
  if (place) return nullptr;
  place = std::move(owned);
  if (!is_fence) claims_.add(claimant_of(*added));
  holder_bytes_ += kHeaderBytes + added->encoded.size();
  return added;
}

// A writer comes back only after a pause, by when another fence could be up. So a fence that has
// kept one waiting is at first only lowered: it stops no write, but still bars new fences. It goes
// when a write passes it, or when it is released again.
void Locks::release(const Holder& holder) {
  const auto* fence = std::get_if<Fence>(&holder.move);
  if (fence != nullptr && holder.kept_a_writer_waiting && holder.hold != kLowered) {
    return void(fences_.at(fence->id)->hold = kLowered);
  }
  holder_bytes_ -= kHeaderBytes + holder.encoded.size();
  if (fence != nullptr) return void(fences_.erase(fences_.find(fence->id)));
  claims_.remove(claimant_of(holder));
  prepared_.erase(prepared_.find(holder.prepare().txn));
}

bool Locks::clash(Keyspace keyspace, const Access& access, uint64_t through) const {
  if (prepared_.empty()) return false;
  if (access.end && !claims_.is_ordered()) {
    std::vector<Claims::Claimant> all;
    all.reserve(prepared_.size());
    for (const auto& [txn, holder] : prepared_) all.push_back(claimant_of(*holder));
    claims_.put_in_order(all);
  }
  return claims_.clash(keyspace, access, through);
}

bool Locks::obstruct(Keyspace keyspace, const Access& access) {
  if (clash(keyspace, access, UINT64_MAX)) return true;
  if (!access.writes) return false;
  for (const auto& [id, holder] : fences_) {
    if (holder->hold != kLowered && covers(*holder, keyspace, access)) {
      return holder->kept_a_writer_waiting = true;
    }
  }
  for (auto next = fences_.begin(); next != fences_.end();) {
    const uint64_t id = next->first;
    if (covers(*next->second, keyspace, access)) release(*next->second);
    next = fences_.upper_bound(id);
  }
  return false;
}

// Filing an id is a write too, or a backup could hold a transaction and lack its id.
bool Locks::obstruct(Keyspace keyspace, const Transact& txn) {
  if (empty()) return false;
  return !all_accesses(txn, [&](const Access& access) { return !obstruct(keyspace, access); }) ||
         (!txn.id.empty() && obstruct(kSystemKeyspace, Access{.writes = true}));
}

bool Locks::owe_writers_a_turn() const {
  return std::ranges::any_of(fences_,
                             [](const auto& entry) { return entry.second->kept_a_writer_waiting; });
}

bool Locks::may_change(Keyspace keyspace, const Access& read, uint64_t through) const {
  return may_change_anything(keyspace) && clash(keyspace, read, through);
}

void Locks::save(std::string& out) const {
  encode_onto(out, newest_hold_, Varint{prepared_.size() + fences_.size()});
  for (const auto& [txn, holder] : prepared_) encode_onto(out, *holder);
  for (const auto& [id, holder] : fences_) encode_onto(out, *holder);
}

bool Locks::load(Decoder& saved) {
  *this = Locks();
  std::vector<Holder> holders;
  if (!saved.get(newest_hold_) || !saved.get(holders)) return false;
  return std::ranges::all_of(holders, [&](Holder& holder) {
    return takes_locks(holder.encoded) && add(std::move(holder)) != nullptr;
  });
}

}  // namespace ikada::storage
