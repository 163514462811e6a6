#include "client/pipeline.h"

namespace ikada::client {
namespace {

// Short, because another thread may deliver the awaited answer just before a poll begins.
constexpr std::chrono::milliseconds kPollPatience(2);

}  // namespace

Pipeline::Pipeline(Client& client, Receiver receiver)
    : client_(client), receiver_(std::move(receiver)) {}

Pipeline::~Pipeline() { drain(); }

bool Pipeline::start(uint64_t number, auto queue) {
  // Two words fit inside a std::function, so this allocates nothing.
  const auto done = [this, number](const ResultView& result) { finish(number, result); };
  while (!stopped_) {
    if (queue(done)) {
      ++started_;
      break;
    }
    client_.poll(kPollPatience);
  }
  return !stopped_;
}

bool Pipeline::put(uint64_t number, std::string_view key, std::string_view value) {
  return start(number, [&](auto done) { return client_.put(key, value, done); });
}

bool Pipeline::get(uint64_t number, std::string_view key, ReadOptions options) {
  return start(number, [&](auto done) { return client_.get(key, options, done); });
}

void Pipeline::finish(uint64_t number, const ResultView& result) {
  if (result.ok() || result.status == Status::kNotFound) {
    if (receiver_) receiver_(number, result);
  } else {
    const std::lock_guard lock(stop_mutex_);
    if (!stop_ || number < stop_->number) stop_ = Stop{number, {result.status, result.reason}};
    if (result.status != Status::kUnknown) ++not_applied_;
    stopped_ = true;
  }
  ++finished_;  // last, since the driving thread may destroy this once it sees the count
}

std::optional<Pipeline::Stop> Pipeline::drain() {
  while (finished_ < started_) client_.poll(kPollPatience);
  return stop_;
}

}  // namespace ikada::client
