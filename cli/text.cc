#include "cli/text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>

#include "cli/exit.h"

namespace ikada::cli {
namespace {

// The command's work may be done by now, so no status that says "it did not happen" will do.
[[noreturn]] void output_failed() {
  throw Failure(Exit::kUnknown, "cannot write to standard output: " + errno_text(errno));
}

template <class Enum, size_t N>
std::string_view name_among(Enum value, const char* const (&names)[N]) {
  static_assert(N == static_cast<size_t>(Enum::kLast) + 1, "every value needs a name");
  return names[static_cast<size_t>(value)];
}

}  // namespace

void write_output(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) output_failed();
}

void flush_output() {
  if (std::fflush(stdout) != 0) output_failed();
}

void write_notice(const std::string& line) { std::fputs((line + '\n').c_str(), stderr); }

void print_table(const Table& rows) {
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  for (const auto& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}", row[i], widths[i] + 2);
    print_line("{}", line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string escaped(std::string_view bytes) {
  constexpr std::string_view kSpecial = "\\\t\n\r";
  constexpr std::string_view kLetters = "\\tnr";
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto is_plain = [](unsigned char code) {
    return code >= ' ' && code != '\\' && code != 0x7f;
  };
  std::string text;
  text.reserve(bytes.size());
  while (true) {
    const size_t plain = std::ranges::find_if_not(bytes, is_plain) - bytes.begin();
    text.append(bytes, 0, plain);
    if (plain == bytes.size()) return text;
    const char byte = bytes[plain];
    if (const size_t special = kSpecial.find(byte); special != std::string_view::npos) {
      text += {'\\', kLetters[special]};
    } else {
      text += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
    bytes.remove_prefix(plain + 1);
  }
}

std::string for_shell(const std::string& word) {
  const auto plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("/._-=:").contains(c);
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string shards_text(const std::vector<ShardId>& ids) {
  std::string text = ids.size() == 1 ? "shard" : "shards";
  for (size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1].value == ids[last].value + 1) ++last;
    text += fmt::format("{} {}", first > 0 ? "," : "", ids[first].value);
    if (last > first) text += fmt::format("-{}", ids[last].value);
  }
  return text;
}

std::string to_hex(uint64_t number) { return fmt::format("{:016x}", number); }

std::string_view name_of(protocol::Role role) {
  return name_among(role, {"follower", "candidate", "leader"});
}

std::string_view name_of(Seat seat) {
  return name_among(seat, {"learner", "voter", "incoming", "outgoing"});
}

}  // namespace ikada::cli
