#include "client/core.h"

#include "base/overloaded.h"

namespace ikada::client {
namespace {

using namespace protocol;

static_assert(kMaxKeyBytes == 1024 && kMaxValueBytes == 1024 * 1024, "the messages name them");
constexpr std::string_view kKeyTooLong = "the key is longer than the limit of 1 KiB (1,024 bytes)";
constexpr std::string_view kValueTooLong =
    "the value is longer than the limit of 1 MiB (1,048,576 bytes)";

bool refuse(const Callback& done, std::string_view reason) {
  done({.status = Status::kRefused, .reason = reason});
  return true;
}

}  // namespace

Core::Core(Port& port, const Clock& clock, ClusterId cluster, std::vector<Address> nodes,
           const LaneOptions& options, uint64_t seed)
    : clock_(clock),
      random_(seed),
      transport_(port, clock, cluster, random_.next()),
      router_(transport_, std::move(nodes)),
      writes_(router_, options, random_.next()),
      reads_(router_, options, random_.next()) {}

bool Core::write(const Operation& operation, Callback done) {
  if (key_of(operation).size() > kMaxKeyBytes) return refuse(done, kKeyTooLong);
  const auto* put = std::get_if<Put>(&operation);
  if (put != nullptr && put->value.size() > kMaxValueBytes) return refuse(done, kValueTooLong);
  return writes_.submit(operation, done, now());
}

bool Core::get(Bytes key, ReadOptions options, Callback done) {
  if (key.size() > kMaxKeyBytes) return refuse(done, kKeyTooLong);
  return reads_.submit(key, options, done, now());
}

bool Core::scan(const Scan& scan, ReadOptions options, Callback done) {
  if (scan.limit == 0) return refuse(done, "a scan's limit must be at least 1");
  if (!well_formed(Read{.query = scan})) return refuse(done, kKeyTooLong);
  return reads_.submit(scan, options, done, now());
}

bool Core::receive(Address from, Bytes message, Instant now) {
  polled_at_ = now;
  const auto envelope = decode<Envelope>(message);
  return envelope &&
         std::visit(
             Overloaded{
                 [&](const WriteReply& reply) { return writes_.handle(reply, now); },
                 [&](const ReadReply& reply) { return reads_.handle(reply, now); },
                 [&](const SessionOpened& opened) { return writes_.handle(opened, now), true; },
                 [&](const Moved& moved) { return router_.handle(from, moved), true; },
                 [](const auto&) { return false; },
             },
             envelope->message);
}

bool Core::poll() {
  const bool any = transport_.poll(*this);
  polled_at_.reset();
  const Instant now = clock_.now();
  writes_.tick(now);
  reads_.tick(now);
  flush();
  return any;
}

void Core::flush() {
  const Instant now = clock_.now();
  writes_.send(now);
  reads_.send(now);
  transport_.flush();
}

Instant Core::deadline() const {
  return std::min({transport_.deadline(), writes_.deadline(), reads_.deadline()});
}

}  // namespace ikada::client
