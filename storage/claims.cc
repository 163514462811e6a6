#include "storage/claims.h"

#include "base/crc32c.h"

namespace ikada::storage {
namespace {

using namespace protocol;

constexpr size_t kMinOrderedInVain = 1024;

uint64_t checksum_of(Keyspace keyspace, Bytes key) {
  return crc64(key) + keyspace.value * kGoldenRatio;
}

void merge_overlaps(std::vector<std::pair<Bytes, Bytes>>& ranges) {
  auto unmerged = std::exchange(ranges, {});
  std::ranges::sort(unmerged);
  for (const auto& range : unmerged) {
    if (ranges.empty() || ranges.back().second < range.first) ranges.push_back(range);
    ranges.back().second = std::max(ranges.back().second, range.second);
  }
}

}  // namespace

void Claims::add(const Claimant& claimant) {
  if (ordered_in_vain_ > std::max(kMinOrderedInVain, 2 * keys_.size())) ordered_.reset();
  RangeClaims own{claimant.keyspace};
  size_t writes = 0;
  all_accesses(claimant.txn, [&](const Access& access) {
    writes += access.writes ? 1 : 0;
    if (access.end) {
      if (access.begin < *access.end)
        own.disjoint[access.writes].emplace_back(access.begin, *access.end);
      return true;
    }
    KeyClaims& key = keys_[checksum_of(claimant.keyspace, access.begin)];
    ++(access.writes ? key.writes : key.reads);
    if (access.writes) key.writer = claimant.hold;
    if (ordered_) {
      ordered_->emplace(access.writes, claimant.keyspace, access.begin, claimant.hold);
      ++ordered_in_vain_;
    }
    return true;
  });
  if (writes > 0) writes_by_keyspace_[claimant.keyspace.value] += writes;
  if (own.disjoint[0].empty() && own.disjoint[1].empty()) return;
  std::ranges::for_each(own.disjoint, merge_overlaps);
  ranges_[claimant.hold] = std::move(own);
}

void Claims::remove(const Claimant& claimant) {
  size_t writes = 0;
  all_accesses(claimant.txn, [&](const Access& access) {
    writes += access.writes ? 1 : 0;
    if (access.end) return true;
    const auto found = keys_.find(checksum_of(claimant.keyspace, access.begin));
    KeyClaims& key = found->second;
    --(access.writes ? key.writes : key.reads);
    if (key.reads + key.writes == 0) keys_.erase(found);
    if (ordered_) ordered_->erase({access.writes, claimant.keyspace, access.begin, claimant.hold});
    return true;
  });
  const size_t writes_left = writes_by_keyspace_[claimant.keyspace.value] -= writes;
  if (writes_left == 0) writes_by_keyspace_.erase(claimant.keyspace.value);
  ranges_.erase(claimant.hold);
}

void Claims::put_in_order(const std::vector<Claimant>& all) {
  ordered_.emplace();
  for (const Claimant& claimant : all) {
    all_accesses(claimant.txn, [&](const Access& access) {
      if (!access.end)
        ordered_->emplace(access.writes, claimant.keyspace, access.begin, claimant.hold);
      return true;
    });
  }
}

bool Claims::clash(Keyspace keyspace, const Access& access, uint64_t through) {
  if (meets_ranges(true, keyspace, access, through)) return true;
  if (access.writes && meets_ranges(false, keyspace, access, UINT64_MAX)) return true;
  if (!access.end) return clash_with_key(keyspace, access, through);
  ordered_in_vain_ = 0;
  return meets_keys(true, keyspace, access, through) ||
         (access.writes && meets_keys(false, keyspace, access, UINT64_MAX));
}

bool Claims::clash_with_key(Keyspace keyspace, const Access& key, uint64_t through) const {
  const auto found = keys_.find(checksum_of(keyspace, key.begin));
  if (found == keys_.end()) return false;
  const KeyClaims& claims = found->second;
  return (claims.writes > 0 && claims.writer <= through) || (key.writes && claims.reads > 0);
}

bool Claims::meets_keys(bool written, Keyspace keyspace, const Access& range,
                        uint64_t through) const {
  const OrderedKey end{written, keyspace, *range.end, 0};
  auto at = ordered_->lower_bound({written, keyspace, range.begin, 0});
  for (; at != ordered_->end() && *at < end; ++at) {
    if (std::get<uint64_t>(*at) <= through) return true;
  }
  return false;
}

bool Claims::meets_ranges(bool written, Keyspace keyspace, const Access& access,
                          uint64_t through) const {
  return std::any_of(ranges_.begin(), ranges_.upper_bound(through), [&](const auto& entry) {
    const std::vector<Range>& disjoint = entry.second.disjoint[written];
    const auto first = std::ranges::upper_bound(disjoint, access.begin, {}, &Range::second);
    return entry.second.keyspace == keyspace && first != disjoint.end() &&
           access.overlaps(first->first, first->second);
  });
}

}  // namespace ikada::storage
