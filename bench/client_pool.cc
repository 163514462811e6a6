#include "bench/client_pool.h"

#include "client/socket.h"

namespace ikada::bench {
namespace {

// A node makes only so many handshakes at once, and drops the others.
constexpr size_t kConnectingAtOnce = 32;

// Finding the overdue means looking at every client. Their timers are all far longer than this.
constexpr Duration kSearchInterval = 1ms;

// How many clients may send of their own accord before the network is looked at again.
constexpr size_t kMaxUnpromptedTurns = 64;

// Requests that are answered stay queued behind an earlier one that is not.
constexpr size_t kRequestsPerOperation = 4;

}  // namespace

ClientPool::ClientPool(const ClientSettings& settings, const NetworkMaker& make_network,
                       size_t count, size_t depth)
    : network_(make_network(settings.mtu)),
      touched_(count),
      is_touched_(count),
      deadlines_(count, kNever) {
  const std::vector<Address> nodes = client::checked_nodes(settings);
  link::LinkOptions link = client::link_options(settings, clock_);
  link.cipher = link::fast_cipher;
  const client::LaneOptions lanes{
      .timeout = settings.timeout,
      .keyspace = {settings.keyspace},
      .batch = settings.batch,
      .read_only = link.role == Authority::kReadOnly,
      .max_requests = std::min(kRequestsPerOperation * depth, kMaxRequestsInFlight)};
  Random seeds(fresh_seed());
  while (clients_.size() < count) {
    clients_.push_back(
        std::make_unique<Member>(network_->add_port(), clock_, link, nodes, lanes, seeds.next()));
  }
}

Result ClientPool::connect() {
  Result failure;
  size_t started = 0;
  size_t finished = 0;
  const Callback done = [&](const ResultView& result) {
    ++finished;
    if (result.status != Status::kNotFound && failure.ok()) failure = client::copy_of(result);
  };
  for (read_clock();; turn()) {
    for (; failure.ok() && started < std::min(size(), finished + kConnectingAtOnce); ++started) {
      IKADA_ASSERT((*this)[started].write(protocol::Delete{"no such key"}, done));
      touch(started);
    }
    if (finished == started) return failure;
  }
}

Result ClientPool::await(const std::function<bool(client::Core&, Callback)>& start) {
  std::optional<Result> result;
  read_clock();
  IKADA_ASSERT(start((*this)[0], [&](const ResultView& view) { result = client::copy_of(view); }));
  for (touch(0); !result;) turn();
  return *std::move(result);
}

Instant ClientPool::read_clock() {
  const Instant now = Instant::clock::now();
  clock_.advance(now, network_->caught_up_at());
  return now;
}

void ClientPool::turn() {
  for (const size_t client : wait(kNever)) poll(client);
}

void ClientPool::touch(size_t client) {
  if (!is_touched_[client]) touched_.push() = client;
  is_touched_[client] = true;
}

std::span<const size_t> ClientPool::wait(Instant until) {
  for (size_t flushed = 0; flushed < kMaxUnpromptedTurns && !touched_.empty(); ++flushed) {
    const size_t client = touched_.front();
    touched_.pop();
    is_touched_[client] = false;
    (*this)[client].flush();
    note_deadline(client);
  }
  if (!touched_.empty()) until = Instant();

  const Instant search_at = std::max(next_deadline_, next_search_);
  const std::span<const size_t> arrived =
      network_->wait(std::min(until, clock_.real_time_of(search_at)));
  read_clock();
  if (clock_.now() < search_at) return arrived;
  // Those with news come first, as it may be what they are overdue for.
  ready_.assign(arrived.begin(), arrived.end());
  add_overdue();
  return ready_;
}

void ClientPool::poll(size_t client) {
  (*this)[client].poll();
  note_deadline(client);
}

void ClientPool::note_deadline(size_t client) {
  deadlines_[client] = (*this)[client].deadline();
  next_deadline_ = std::min(next_deadline_, deadlines_[client]);
}

void ClientPool::add_overdue() {
  const Instant now = clock_.now();
  const size_t limit = ready_.size() + kMaxUnpromptedTurns;
  next_search_ = now + kSearchInterval;
  next_deadline_ = kNever;
  // It goes on from the last that had its turn, or the first clients could starve the others.
  for (size_t client = last_overdue_, left = size(); left > 0; --left) {
    if (++client == size()) client = 0;
    if (deadlines_[client] <= now && ready_.size() < limit) {
      ready_.push_back(last_overdue_ = client);
    } else {
      next_deadline_ = std::min(next_deadline_, deadlines_[client]);
    }
  }
}

}  // namespace ikada::bench
