#include "cli/log_pipe.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <spdlog/spdlog.h>

#include "base/io/descriptor.h"

namespace ikada::cli {
namespace {

using testing::HasSubstr;

class FullPipe : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(pipe(ends_.data()), 0);
    reader_ = Descriptor(ends_[0]);
    const std::string filler(fcntl(writer(), F_GETPIPE_SZ), '\n');
    ASSERT_EQ(write(writer(), filler.data(), filler.size()), filler.size());
  }

  // Never closed, since a thread that is left behind may still write to it.
  int writer() const { return ends_[1]; }

  std::string read_until(const std::string& wanted) const {
    std::string text;
    for (char byte = 0; !text.ends_with(wanted) && read(reader_.get(), &byte, 1) == 1;)
      text += byte;
    return text;
  }

  std::array<int, 2> ends_{};
  Descriptor reader_;
};

TEST_F(FullPipe, LinesAreKeptInOrderUntilTheQueueIsFullAndThenCounted) {
  constexpr size_t kLines = 10 * LogPipe::kQueuedLines;
  const LogPipe log("test", writer());
  for (size_t line = 0; line < kLines; ++line) spdlog::info("line {}", line);
  const uint64_t dropped = log.dropped_lines();
  EXPECT_GE(dropped, kLines - LogPipe::kQueuedLines - 1);

  const std::string text = read_until("not being read\n");
  EXPECT_THAT(text, HasSubstr(fmt::format("[warning] {} lines were dropped", dropped)));
  EXPECT_EQ(std::ranges::count(text, '[') / 3, kLines - dropped + 1);
  for (size_t line = 0, at = 0; line < LogPipe::kQueuedLines; ++line) {
    at = text.find(fmt::format("[test] [info] line {}\n", line), at);
    ASSERT_NE(at, std::string::npos) << line;
  }

  spdlog::info(std::string(2 * LogPipe::kMaxLineBytes, 'x'));
  EXPECT_EQ(std::ranges::count(read_until("\n"), 'x'), LogPipe::kMaxLineBytes);
}

TEST_F(FullPipe, AStuckLogIsLeftBehindAndAClosedOneEndsNothing) {
  std::optional<LogPipe> log(std::in_place, "test", writer());
  spdlog::info("never read");
  log.reset();

  reader_ = Descriptor();
  log.emplace("test", writer());
  spdlog::info("nobody listens");
  EXPECT_EQ(log->dropped_lines(), 0);
}

}  // namespace
}  // namespace ikada::cli
