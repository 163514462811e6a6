#include "sql/types/characters.h"

#include <array>
#include <bit>
#include <cstdint>

#include "sql/error.h"

namespace ikada::sql {
namespace {

// Takes a character that is not ASCII off the front, if it is well formed.
bool consume_sequence(std::string_view& text) {
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t length = std::countl_one(lead);
  text.remove_prefix(1);
  const std::string_view tail = consume_while(text, is_continuation);
  if (length < 2 || length > 4 || tail.size() != length - 1) return false;
  char32_t code = lead & (0x7fU >> length);
  for (const char byte : tail) code = code << 6 | (byte & 0x3f);
  return code >= kLeastOfLength[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
}

}  // namespace

void check_utf8(std::string_view text) {
  const auto is_ascii = [](char c) { return c != 0 && (c & 0x80) == 0; };
  while (consume_while(text, is_ascii), !text.empty()) {
    if (!consume_sequence(text))
      throw Error(state::kBadEncoding, "invalid byte sequence for encoding \"UTF8\"");
  }
}

}  // namespace ikada::sql
