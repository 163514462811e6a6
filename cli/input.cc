#include "cli/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>

#include <cerrno>
#include <utility>

#include "base/error.h"
#include "base/limits.h"
#include "cli/exit.h"

namespace ikada::cli {
namespace {

constexpr size_t kReadBytes = 64 * kKiB;

}  // namespace

Input::Input(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (file_.get() < 0) refuse("cannot open " + name_ + ": " + errno_text(errno));
}

std::optional<uint64_t> Input::size() const {
  struct stat facts{};
  if (fstat(file_.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) return std::nullopt;
  return facts.st_size;
}

bool Input::ready() const {
  pollfd readable{file_.get(), POLLIN};
  return ended_ || poll(&readable, 1, 0) > 0;
}

bool Input::read_more(size_t max_bytes, std::string_view what) {
  if (ended_) return false;
  buffer_.erase(0, std::exchange(taken_, 0));
  const size_t held = buffer_.size();
  if (held > max_bytes) refuse(fmt::format("{} may have at most {} MiB", what, max_bytes / kMiB));

  buffer_.resize(held + kReadBytes);
  const ssize_t count = TEMP_FAILURE_RETRY(read(file_.get(), &buffer_[held], kReadBytes));
  if (count < 0) refuse("cannot read " + name_ + ": " + errno_text(errno));
  buffer_.resize(held + count);
  ended_ = count == 0;
  return !buffer_.empty();
}

std::string_view Input::take(size_t count) {
  while (buffered().size() < count && read_more(count, "")) {
  }
  const std::string_view bytes = buffered().substr(0, count);
  taken_ += bytes.size();
  consumed_ += bytes.size();
  return bytes;
}

std::optional<std::string_view> Input::take_line() {
  const std::string_view rest = buffered();
  const size_t newline = rest.find('\n');
  if (rest.empty() || (newline == std::string_view::npos && !ended_)) return std::nullopt;
  const size_t length = newline == std::string_view::npos ? rest.size() : newline + 1;
  taken_ += length;
  consumed_ += length;
  return rest.substr(0, newline);
}

}  // namespace ikada::cli
