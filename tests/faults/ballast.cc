#include "tests/faults/ballast.h"

#include <fmt/core.h>

namespace ikada::faults {
namespace {

constexpr Duration kPause = 8ms;
constexpr size_t kMaxInFlight = 32;

std::string key_of(uint64_t round, uint64_t number) { return fmt::format("{}/{}", round, number); }

// Mostly a few pages, and now and then as large as a value can be.
std::string value_of(uint64_t round, uint64_t number) {
  Random random(round << 32 | number);
  std::string value(random.between(0, random.chance(0.01) ? kMaxValueBytes : 24 * kKiB), '\0');
  for (size_t at = 0; at < value.size(); at += 16) value[at] = static_cast<char>(random.next());
  return value;
}

}  // namespace

Ballast::Ballast(LiveArena& arena, uint64_t round)
    : arena_(arena), client_(arena.add_client(2s, kKeyspace)), receipts_{round} {
  arena.add(*this);
}

void Ballast::take_turn() {
  next_turn_ = arena_.now() + kPause;
  if (in_flight_ == kMaxInFlight) return;
  const uint64_t number = started_++;
  const auto done = [this, number](const ResultView& result) {
    --in_flight_;
    if (result.status == Status::kUnknown) return;
    (result.ok() ? receipts_.acknowledged : receipts_.failed).insert(number);
  };
  const std::string key = key_of(receipts_.round, number);
  const std::string value = value_of(receipts_.round, number);
  if (client_.core().write(protocol::Put{key, value}, done)) ++in_flight_;
}

void Ballast::audit(Client& client, const Receipts& receipts) {
  std::set<uint64_t> missing;
  tests::await("a whole scan", [&] {
    missing = receipts.acknowledged;
    Cursor cursor = client.cursor(KeyRange::with_prefix(fmt::format("{}/", receipts.round)));
    while (const KeyValue* row = cursor.next()) {
      const uint64_t number = std::stoull(row->key.substr(row->key.find('/') + 1));
      if (row->value != value_of(receipts.round, number))
        throw sim::Violation("key " + row->key + " holds a value that nobody wrote");
      if (receipts.failed.contains(number))
        throw sim::Violation("the put of " + row->key + " happened, but was said not to have");
      missing.erase(number);
    }
    return cursor.result().ok();
  });
  if (!missing.empty()) {
    throw sim::Violation("the acknowledged put of " + key_of(receipts.round, *missing.begin()) +
                         " is lost");
  }
}

}  // namespace ikada::faults
