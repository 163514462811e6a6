#include "tests/integration/writer.h"

#include "tests/cli/program.h"

namespace ikada::tests {
namespace {

constexpr uint64_t kWritesPerRound = 100;

}  // namespace

Writer::Writer(Client client)
    : client_(std::move(client)), thread_([this](const std::stop_token& stop) {
        while (!stop.stop_requested()) write_round();
      }) {
  await_progress();
}

void Writer::write_round() {
  uint64_t pending = kWritesPerRound;
  for (uint64_t i = 0; i < kWritesPerRound; ++i) {
    const std::string key = kPrefix + std::to_string(rounds_ * kWritesPerRound + i);
    const auto done = [&, key](const ResultView& result) {
      --pending;
      if (result.ok()) {
        acknowledged_.insert(key);
      } else {
        failures_.insert(result.reason);
      }
    };
    while (!client_.put(key, key, done)) client_.poll(1s);
  }
  while (pending > 0) client_.poll(1s);
  ++rounds_;
}

void Writer::await_progress() const {
  await("a write", [this, goal = rounds_ + 2] { return rounds_ >= goal; });
}

std::set<std::string> Writer::finish() {
  await_progress();
  thread_.request_stop();
  thread_.join();
  EXPECT_THAT(failures_, testing::IsEmpty());
  return std::move(acknowledged_);
}

}  // namespace ikada::tests
