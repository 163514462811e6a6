#include "tests/sim/workload.h"

#include <fmt/core.h>

#include <charconv>

#include "protocol/sharding.h"

namespace ikada::sim {
namespace {

using Kind = RegisterCall::Kind;

constexpr size_t kKeys = 240;
constexpr size_t kHotKeys = 6;
constexpr size_t kMaxInFlight = 6;

bool is_counter(size_t key) { return key % 3 == 0; }

void demand(bool holds, const std::string& complaint) {
  if (!holds) throw Violation(complaint);
}

}  // namespace

Workload::Workload(Arena& arena, size_t clients, Duration mean_pause)
    : arena_(arena), random_(arena.next_seed()), mean_pause_(mean_pause), histories_(kKeys) {
  // Long keys that differ late make a deep tree out of few of them.
  const size_t stem_bytes = std::array<size_t, 3>{0, 100, kMaxKeyBytes - 8}[random_.below(3)];
  for (size_t key = 0; key < kKeys; ++key) {
    keys_.push_back(fmt::format("{:03}{}{:03}", key / 4, std::string(stem_bytes, 'k'), key));
  }
  for (size_t i = 0; i < clients; ++i) {
    const Duration timeout = random_.between(200ms, 2s);
    users_.push_back({arena.add_client(timeout), timeout});
  }
  arena.add(*this);
}

bool Workload::idle() const {
  return std::ranges::all_of(users_, [](const User& user) { return user.in_flight == 0; });
}

void Workload::take_turn() {
  next_turn_ = arena_.now() + random_.between(0ns, 2 * mean_pause_);
  User& user = *std::next(users_.begin(), static_cast<ptrdiff_t>(random_.below(users_.size())));
  for (uint64_t burst = random_.between(1, 4); burst > 0 && user.in_flight < kMaxInFlight;
       --burst) {
    act(user);
  }
}

void Workload::act(User& user) {
  const size_t key = random_.below(random_.chance(0.5) ? kHotKeys : kKeys);
  if (random_.chance(0.6)) return write(user, key);
  ReadOptions options{.stale = random_.chance(0.1)};
  if (random_.chance(0.4)) options.from = arena_.any_node(random_).value;
  if (random_.chance(0.9)) return get(user, key, options);
  scan(user, key, static_cast<uint32_t>(random_.between(1, 12)), options);
}

Callback Workload::track(User& user, Callback done) {
  ++user.in_flight;
  const Instant deadline = arena_.now() + user.timeout + arena_.leeway();
  return [this, &user, deadline, done = std::move(done)](const ResultView& result) {
    --user.in_flight;
    demand(arena_.now() <= deadline, "a call ended after its deadline");
    demand(result.status != Status::kRefused, "a call was refused: " + std::string(result.reason));
    if (result.status >= Status::kUnavailable)
      arena_.tell("a call fails: " + std::string(result.reason));
    done(result);
  };
}

// Each value is different, and says by its first digits what the rest must be.
std::string Workload::value_for(int64_t id) const {
  return fmt::format("{}:{}", id,
                     std::string(value_sizes_.at(id), static_cast<char>('a' + id % 26)));
}

RegisterCall::Value Workload::parse(size_t key, Bytes value) const {
  int64_t number = -1;
  std::from_chars(value.begin(), value.end(), number);
  const bool genuine = is_counter(key) ? value == std::to_string(number)
                                       : static_cast<size_t>(number) < value_sizes_.size() &&
                                             value == value_for(number);
  demand(genuine, fmt::format("key {} held a value that nobody wrote", key));
  return number;
}

void Workload::write(User& user, size_t key) {
  RegisterCall call{.kind = Kind::kDelete, .began = ++moment_};
  protocol::Operation operation = protocol::Delete{keys_[key]};
  std::string value;
  if (is_counter(key)) {
    call.kind = Kind::kAdd;
    call.input = 1;
    operation = protocol::Add{keys_[key], 1};
  } else if (random_.chance(0.75)) {
    call.kind = Kind::kWrite;
    call.input = static_cast<int64_t>(value_sizes_.size());
    const size_t longest = random_.chance(0.9)    ? 600
                           : random_.chance(0.95) ? 10 * kKiB
                                                  : 100 * kKiB;
    value_sizes_.push_back(random_.below(longest));
    value = value_for(*call.input);
    operation = protocol::Put{keys_[key], value};
  }
  const auto done = [this, &user, key, call,
                     order = ++user.writes](const ResultView& result) mutable {
    if (result.status == Status::kUnavailable) return;
    ++(result.status == Status::kUnknown ? unknown_ : acknowledged_);
    if (result.status != Status::kUnknown) call.ended = ++moment_;
    if (result.ok())
      user.versions[protocol::shard_of(keys_[key], arena_.shard_count())][order] = result.version;
    call.succeeded = result.ok();
    call.output = result.sum;
    histories_[key].push_back(call);
  };
  demand(user.client.core().write(operation, track(user, done)), "a client's queue was full");
}

void Workload::record_read(size_t key, RegisterCall::Value value, uint64_t began) {
  histories_[key].push_back({.output = value, .began = began, .ended = ++moment_});
}

void Workload::get(User& user, size_t key, ReadOptions options) {
  const auto done = [this, key, options, began = ++moment_](const ResultView& result) {
    if (result.status == Status::kUnavailable) return;
    const RegisterCall::Value value = result.ok() ? parse(key, result.value) : std::nullopt;
    if (!options.stale) record_read(key, value, began);
  };
  demand(user.client.core().get(keys_[key], options, track(user, done)),
         "a client's queue was full");
}

void Workload::scan(User& user, size_t first_key, uint32_t limit, ReadOptions options) {
  const auto done = [this, first_key, options, began = ++moment_](const ResultView& result) {
    if (!result.ok()) return;
    auto row = result.rows.begin();
    size_t key = first_key;
    for (; key < kKeys && (row != result.rows.end() || !result.more); ++key) {
      const bool present = row != result.rows.end() && row->key == keys_[key];
      const RegisterCall::Value value = present ? parse(key, row++->value) : std::nullopt;
      if (!options.stale) record_read(key, value, began);
    }
    demand(row == result.rows.end(), "a scan returned a key out of order, or one never written");
    scanned_to_ = key;
  };
  demand(user.client.core().scan({keys_[first_key], {}, limit}, options, track(user, done)),
         "a client's queue was full");
}

bool Workload::write_and_read_back(Duration limit) {
  const Instant end = arena_.now() + limit;
  const auto finish = [&] { return arena_.run_until([&] { return idle(); }, end - arena_.now()); };
  if (!finish()) return false;
  for (User& user : users_) {
    for (const uint64_t before = acknowledged_; acknowledged_ == before;) {
      write(user, 0);
      if (!finish()) return false;
    }
  }
  for (scanned_to_ = 0; scanned_to_ < kKeys;) {
    scan(users_.front(), scanned_to_, kKeys, {});
    if (!finish()) return false;
  }
  return true;
}

void Workload::check() const {
  for (size_t key = 0; key < kKeys; ++key) {
    demand(is_linearizable(histories_[key]),
           fmt::format("key {}'s history is not linearizable", key));
  }
  for (const User& user : users_) {
    for (const auto& [shard, versions] : user.versions) {
      demand(std::ranges::is_sorted(versions, {}, [](const auto& write) { return write.second; }),
             "a client's writes took effect out of order");
    }
  }
}

}  // namespace ikada::sim
