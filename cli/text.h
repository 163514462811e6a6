#pragma once

// The terminal, and the words that commands use on it.

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "protocol/status.h"

namespace ikada::cli {

// Results go to standard output. A failed write throws a Failure, at the latest in flush_output().
void write_output(std::string_view bytes);
void flush_output();

template <class... Args>
void print_line(fmt::format_string<Args...> format, Args&&... args) {
  write_output(fmt::format(format, std::forward<Args>(args)...) + '\n');
}

// Progress, advice and errors go to standard error.
void write_notice(const std::string& line);

template <class... Args>
void notice(fmt::format_string<Args...> format, Args&&... args) {
  write_notice(fmt::format(format, std::forward<Args>(args)...));
}

using Table = std::vector<std::vector<std::string>>;

// Aligns the columns. A row may end early.
void print_table(const Table& rows);

std::optional<int64_t> parse_integer(std::string_view text);

// Writes a backslash or a control character as C would, so that any bytes stay one field of a line.
std::string escaped(std::string_view bytes);

// `word` as it must be typed into a shell.
std::string for_shell(const std::string& word);

// Such as "1 node" and "2 nodes".
std::string counted(size_t count, std::string_view noun);

// Such as "shard 4" and "shards 0-2, 7". The ids are in rising order.
std::string shards_text(const std::vector<ShardId>& ids);

std::string to_hex(uint64_t number);

std::string_view name_of(protocol::Role role);
std::string_view name_of(Seat seat);

}  // namespace ikada::cli
