#include "storage/locks.h"

namespace ikada::storage {
namespace {

using namespace protocol;

bool overlaps(Bytes begin, Bytes end, const Access& access) {
  if (!access.end) return begin <= access.begin && access.begin < end;
  return std::max(begin, access.begin) < std::min(end, *access.end);
}

bool takes_locks(Bytes encoded) {
  const std::optional<Move> move = decode<Move>(encoded);
  return move && broken_limit(Across{encoded}).empty() &&
         (std::holds_alternative<Prepare>(*move) || std::holds_alternative<Fence>(*move));
}

}  // namespace

void Locks::Claims::add(const Holder& holder, const Access& access) {
  if (!access.end) return void(keys.emplace(holder.keyspace, access.begin, holder.hold));
  if (access.begin >= *access.end) return;
  Ranges& own = ranges[holder.hold];
  own.keyspace = holder.keyspace;
  own.disjoint.emplace_back(access.begin, *access.end);
}

void Locks::Claims::merge_ranges(uint64_t hold) {
  const auto own = ranges.find(hold);
  if (own == ranges.end()) return;
  std::vector<Range> unmerged = std::exchange(own->second.disjoint, {});
  std::ranges::sort(unmerged);
  std::vector<Range>& merged = own->second.disjoint;
  for (const Range& range : unmerged) {
    if (merged.empty() || merged.back().second < range.first) merged.push_back(range);
    merged.back().second = std::max(merged.back().second, range.second);
  }
}

void Locks::Claims::remove(const Holder& holder, const Access& access) {
  if (access.end) {
    ranges.erase(holder.hold);
  } else {
    keys.erase({holder.keyspace, access.begin, holder.hold});
  }
}

bool Locks::Claims::meet(Keyspace keyspace, const Access& access, uint64_t through) const {
  for (auto at = keys.lower_bound({keyspace, access.begin, 0}); at != keys.end(); ++at) {
    const auto& [space, key, hold] = *at;
    if (space != keyspace || (access.end ? key >= *access.end : key != access.begin)) break;
    if (hold <= through) return true;
  }
  return std::any_of(ranges.begin(), ranges.upper_bound(through), [&](const auto& entry) {
    const std::vector<Range>& disjoint = entry.second.disjoint;
    const auto first = std::ranges::upper_bound(disjoint, access.begin, {}, &Range::second);
    return entry.second.keyspace == keyspace && first != disjoint.end() &&
           overlaps(first->first, first->second, access);
  });
}

const Locks::Holder* Locks::find(const TxnId& txn) const {
  const auto found = prepared_.find(txn);
  return found == prepared_.end() ? nullptr : found->second;
}

const Locks::Holder* Locks::find_fence(uint64_t id) const {
  const auto found = fences_.find(id);
  return found == fences_.end() ? nullptr : found->second.second;
}

const Locks::Holder& Locks::acquire(Keyspace keyspace, Bytes move) {
  return add({++newest_hold_, keyspace, false, std::string(move)});
}

const Locks::Holder& Locks::add(Holder holder) {
  Holder& added = holders_.emplace_hint(holders_.end(), holder.hold, std::move(holder))->second;
  move_bytes_ += added.move.size();
  const Move move = added.decoded();
  if (const auto* fence = std::get_if<Fence>(&move)) {
    fences_[fence->id] = {*fence, &added};
    return added;
  }
  const auto& prepare = std::get<Prepare>(move);
  prepared_[prepare.txn] = &added;
  all_accesses(prepare.part,
               [&](const Access& access) { return claims_for(access).add(added, access), true; });
  readers_.merge_ranges(added.hold);
  writers_.merge_ranges(added.hold);
  return added;
}

void Locks::release(const Holder& holder) {
  const Move move = holder.decoded();
  if (const auto* prepare = std::get_if<Prepare>(&move)) {
    prepared_.erase(prepare->txn);
    all_accesses(prepare->part, [&](const Access& access) {
      return claims_for(access).remove(holder, access), true;
    });
  } else {
    fences_.erase(std::get<Fence>(move).id);
  }
  move_bytes_ -= holder.move.size();
  holders_.erase(uint64_t{holder.hold});
}

bool Locks::obstruct(Keyspace keyspace, const Access& access) {
  if (may_change(keyspace, access)) return true;
  if (!access.writes) return false;
  for (const auto& [id, entry] : fences_) {
    const auto& [fence, holder] = entry;
    if (fence.everything ||
        (holder->keyspace == keyspace && overlaps(fence.begin, bounded(fence.end), access))) {
      return holder->kept_a_writer_waiting = true;
    }
  }
  return readers_.meet(keyspace, access, UINT64_MAX);
}

bool Locks::obstruct(Keyspace keyspace, const Transact& txn) {
  return !empty() &&
         !all_accesses(txn, [&](const Access& access) { return !obstruct(keyspace, access); });
}

bool Locks::owe_writers_a_turn() const {
  return std::ranges::any_of(
      fences_, [](const auto& entry) { return entry.second.second->kept_a_writer_waiting; });
}

bool Locks::may_change(Keyspace keyspace, const Access& access, uint64_t through) const {
  return writers_.meet(keyspace, access, through);
}

void Locks::save(std::string& out) const {
  encode_onto(out, newest_hold_, Varint{holders_.size()});
  for (const auto& [hold, holder] : holders_) encode_onto(out, holder);
}

bool Locks::load(Decoder& saved) {
  *this = Locks();
  std::vector<Holder> holders;
  if (!saved.get(newest_hold_) || !saved.get(holders)) return false;
  return std::ranges::all_of(holders, [&](Holder& holder) {
    if (holders_.contains(holder.hold) || !takes_locks(holder.move)) return false;
    add(std::move(holder));
    return prepared_.size() + fences_.size() == holders_.size();
  });
}

}  // namespace ikada::storage
