#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/io/descriptor.h"

namespace ikada::cli {

// A file that the user named, or standard input for "-". Whatever cannot be read is refused.
class Input {
 public:
  explicit Input(const std::string& path);

  const std::string& name() const { return name_; }
  std::optional<uint64_t> size() const;  // none for a pipe or a terminal
  uint64_t consumed() const { return consumed_; }

  // Whether read_more() would return at once.
  bool ready() const;

  // Buffers one more block, and refuses to hold more than `max_bytes`, which are a `what`'s limit.
  // Returns false once the end has been seen and there is nothing new to take.
  bool read_more(size_t max_bytes, std::string_view what);

  // The next whole line in the buffer, which at the end needs no newline. It is valid until
  // read_more().
  std::optional<std::string_view> take_line();

  // The next `count` bytes, or fewer at the end. They are valid until the next call.
  std::string_view take(size_t count);

  std::string_view buffered() const { return std::string_view(buffer_).substr(taken_); }

 private:
  std::string name_;
  Descriptor file_;
  std::string buffer_;
  size_t taken_ = 0;
  uint64_t consumed_ = 0;
  bool ended_ = false;
};

}  // namespace ikada::cli
