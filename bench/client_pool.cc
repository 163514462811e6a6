#include "bench/client_pool.h"

#include "client/socket.h"

namespace ikada::bench {
namespace {

// A node makes only so many handshakes at once, and drops the others.
constexpr size_t kConnectingAtOnce = 32;

// Finding the overdue means looking at every client. Their timers are all far longer than this.
constexpr Duration kSearchInterval = 1ms;

// Requests that are answered stay queued behind an earlier one that is not.
constexpr size_t kRequestsPerOperation = 4;

}  // namespace

ClientPool::ClientPool(const ClientSettings& settings, const NetworkMaker& make_network,
                       size_t count, size_t depth)
    : network_(make_network(settings.mtu)), is_touched_(count), deadlines_(count, kNever) {
  const std::vector<Address> nodes = client::checked_nodes(settings);
  const link::LinkOptions link = client::link_options(settings, *this);
  const client::LaneOptions lanes{
      .timeout = settings.timeout,
      .keyspace = {settings.keyspace},
      .batch = settings.batch,
      .read_only = link.role == Authority::kReadOnly,
      .max_requests = std::min(kRequestsPerOperation * depth, kMaxRequestsInFlight)};
  const Clock& clock = *this;
  Random seeds(fresh_seed());
  while (clients_.size() < count) {
    clients_.push_back(
        std::make_unique<Member>(network_->add_port(), clock, link, nodes, lanes, seeds.next()));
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

void ClientPool::turn() {
  for (const size_t client : wait(kNever)) poll(client);
}

void ClientPool::touch(size_t client) {
  if (!is_touched_[client]) touched_.push_back(client);
  is_touched_[client] = true;
}

std::span<const size_t> ClientPool::wait(Instant until) {
  for (const size_t client : touched_) {
    is_touched_[client] = false;
    (*this)[client].flush();
    note_deadline(client);
  }
  touched_.clear();

  const Instant search_at = std::max(next_deadline_, next_search_);
  const std::span<const size_t> arrived = network_->wait(std::min(until, search_at));
  if (read_clock() < search_at) return arrived;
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
  next_search_ = now_ + kSearchInterval;
  next_deadline_ = kNever;
  for (size_t client = 0; client < size(); ++client) {
    if (deadlines_[client] <= now_) {
      ready_.push_back(client);
    } else {
      next_deadline_ = std::min(next_deadline_, deadlines_[client]);
    }
  }
}

}  // namespace ikada::bench
