#include "dataplane/dpdk/ip/neighbours.h"

#include <algorithm>

namespace ikada::dpdk {

Neighbours::Resolution Neighbours::resolve(uint32_t ip, Instant now) {
  Entry& entry = find_or_add(ip, now);
  const bool ask = now >= entry.ask_at;
  if (ask) {
    entry.ask_at = now + entry.retry_after;
    entry.retry_after = std::min(2 * entry.retry_after, kLongestRetry);
  }
  return {entry.path, ask};
}

void Neighbours::learn(uint32_t ip, Path path, Instant now) {
  find_or_add(ip, now).path = path;
  confirm(ip, path, now);
}

void Neighbours::confirm(uint32_t ip, Path path, Instant now) {
  Bucket& bucket = buckets_[bucket_of(ip)];
  const auto entry = std::ranges::find(bucket, ip, &Entry::ip);
  if (entry == bucket.end() || entry->path != path) return;
  entry->ask_at = now + kFreshFor;
  entry->retry_after = kFirstRetry;
}

bool Neighbours::contains(uint32_t ip) const {
  const Bucket& bucket = buckets_[bucket_of(ip)];
  return std::ranges::find(bucket, ip, &Entry::ip) != bucket.end();
}

// Fibonacci hashing, or hosts numbered alike in every rack would crowd into a few buckets.
size_t Neighbours::bucket_of(uint32_t ip) {
  const uint32_t scattered = ip * 0x9e37'79b9U;
  return (uint64_t{scattered} * kBuckets) >> 32;
}

Neighbours::Entry& Neighbours::find_or_add(uint32_t ip, Instant now) {
  Bucket& bucket = buckets_[bucket_of(ip)];
  auto entry = std::ranges::find(bucket, ip, &Entry::ip);
  if (entry == bucket.end()) {
    entry = std::ranges::min_element(bucket, {}, &Entry::used_at);
    *entry = {.ip = ip};
  }
  entry->used_at = now;
  return *entry;
}

}  // namespace ikada::dpdk
