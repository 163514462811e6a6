#include <ikada/client.h>

#include "client/core.h"
#include "client/socket.h"

namespace ikada {
namespace {

Result copy_of(const ResultView& view) {
  Result result{view.status, view.reason, view.version, std::string(view.value),
                view.sum,    {},          view.more};
  for (const auto& row : view.rows) {
    result.rows.push_back({std::string(row.key), std::string(row.value), row.version});
  }
  return result;
}

// Runs an asynchronous call to its end.
Result await(Client& client, auto start) {
  std::optional<Result> result;
  const Callback done = [&](const ResultView& view) { result = copy_of(view); };
  while (!start(done)) client.poll(1s);
  while (!result) client.poll(1s);
  return *std::move(result);
}

}  // namespace

KeyRange KeyRange::with_prefix(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (!end.empty()) end.back() = static_cast<char>(end.back() + 1);
  return {std::string(prefix), end};
}

struct Client::Parts {
  explicit Parts(const ClientSettings& settings)
      : socket(settings),
        core(*socket.port, socket.clock, ClusterId{settings.cluster}, socket.nodes,
             {settings.timeout, Keyspace{settings.keyspace}, settings.batch}, fresh_seed()) {}

  client::Socket socket;
  client::Core core;
};

Client::Client(const ClientSettings& settings) : parts_(std::make_unique<Parts>(settings)) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Result Client::put(std::string_view key, std::string_view value, WriteOptions) {
  return await(*this, [&](const Callback& done) { return put(key, value, done); });
}

Result Client::del(std::string_view key, WriteOptions) {
  return await(*this, [&](const Callback& done) { return del(key, done); });
}

Result Client::add(std::string_view key, int64_t amount, WriteOptions) {
  return await(*this, [&](const Callback& done) { return add(key, amount, done); });
}

Result Client::get(std::string_view key, ReadOptions options) {
  return await(*this, [&](const Callback& done) { return get(key, options, done); });
}

Result Client::scan(const KeyRange& range, uint32_t limit, ReadOptions options) {
  return await(*this, [&](const Callback& done) { return scan(range, limit, options, done); });
}

bool Client::put(std::string_view key, std::string_view value, Callback done) {
  return parts_->core.write(protocol::Put{key, value}, std::move(done));
}

bool Client::del(std::string_view key, Callback done) {
  return parts_->core.write(protocol::Delete{key}, std::move(done));
}

bool Client::add(std::string_view key, int64_t amount, Callback done) {
  return parts_->core.write(protocol::Add{key, amount}, std::move(done));
}

bool Client::get(std::string_view key, ReadOptions options, Callback done) {
  return parts_->core.get(key, options, std::move(done));
}

bool Client::scan(const KeyRange& range, uint32_t limit, ReadOptions options, Callback done) {
  return parts_->core.scan({range.begin, range.end, limit}, options, std::move(done));
}

void Client::poll(std::chrono::nanoseconds patience) {
  if (patience > Duration::zero()) {
    flush();
    const Instant now = parts_->socket.clock.now();
    parts_->socket.wait(now + std::min(patience, deadline() - now));
  }
  parts_->core.poll();
}

void Client::flush() { parts_->core.flush(); }
int Client::descriptor() const { return parts_->socket.port->descriptor(); }
std::chrono::steady_clock::time_point Client::deadline() const { return parts_->core.deadline(); }

}  // namespace ikada
