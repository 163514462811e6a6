#include "cli/log_pipe.h"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/sink.h>
#include <spdlog/spdlog.h>

#include <boost/lockfree/queue.hpp>
#include <csignal>

#include "base/time.h"

namespace ikada::cli {

class LogPipe::Sink final : public spdlog::sinks::sink {
 public:
  Sink(std::string name, int descriptor) : name_(std::move(name)), descriptor_(descriptor) {}

  void log(const spdlog::details::log_msg& message) override {
    Line line{message.time, message.level, std::min(message.payload.size(), kMaxLineBytes)};
    std::copy_n(message.payload.data(), line.size, line.text.begin());
    if (!lines_.push(line)) ++dropped_;
    wake();
  }
  void flush() override {}
  void set_pattern(const std::string& /*pattern*/) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter> /*formatter*/) override {}

  uint64_t dropped() const { return dropped_; }

  void close() {
    closed_ = true;
    wake();
  }

  void write_until_closed() {
    for (uint64_t confessed = 0;;) {
      const uint32_t wakes = wakes_;
      const bool closed = closed_;
      for (Line line; lines_.pop(line);)
        write(line.time, line.level, {line.text.data(), line.size});
      if (const uint64_t lost = dropped_ - confessed; lost > 0) {
        confessed += lost;
        write(spdlog::log_clock::now(), spdlog::level::warn,
              fmt::format("{} lines were dropped, because the log was not being read", lost));
      }
      if (closed) return;
      wakes_.wait(wakes);
    }
  }

 private:
  struct Line {
    spdlog::log_clock::time_point time;
    spdlog::level::level_enum level{};
    size_t size = 0;
    std::array<char, kMaxLineBytes> text{};
  };

  void wake() {
    ++wakes_;
    wakes_.notify_one();
  }

  // Not through stdio, whose lock a stuck write would hold. A pipe takes a line this short whole.
  void write(spdlog::log_clock::time_point time, spdlog::level::level_enum level,
             std::string_view text) {
    spdlog::memory_buf_t line;
    formatter_.format({time, {}, name_, level, text}, line);
    while (::write(descriptor_, line.data(), line.size()) < 0 && errno == EINTR) {
    }
  }

  std::string name_;
  int descriptor_;
  spdlog::pattern_formatter formatter_;
  boost::lockfree::queue<Line, boost::lockfree::capacity<kQueuedLines>> lines_;
  std::atomic<uint64_t> dropped_ = 0;
  std::atomic<uint32_t> wakes_ = 0;
  std::atomic<bool> closed_ = false;
};

LogPipe::LogPipe(const std::string& name, int descriptor)
    : sink_(std::make_shared<Sink>(name, descriptor)) {
  // A reader that goes away must not take the node with it.
  std::signal(SIGPIPE, SIG_IGN);
  std::packaged_task<void()> writer([sink = sink_] { sink->write_until_closed(); });
  drained_ = writer.get_future();
  writer_ = std::thread(std::move(writer));
  spdlog::set_default_logger(std::make_shared<spdlog::logger>(name, sink_));
}

LogPipe::~LogPipe() {
  sink_->close();
  drained_.wait_for(1s) == std::future_status::ready ? writer_.join() : writer_.detach();
}

uint64_t LogPipe::dropped_lines() const { return sink_->dropped(); }

}  // namespace ikada::cli
