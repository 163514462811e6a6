#include "bench/dataset.h"

#include <charconv>

#include "base/bytes.h"
#include "base/random.h"

namespace ikada::bench {
namespace {

constexpr std::string_view kPrefix = "key:";

}  // namespace

// Random filling shows up a misplaced piece of a value, and gives compression nothing to gain.
Dataset::Dataset(size_t value_bytes) : value_(value_bytes, '\0') {
  Random random(value_bytes);
  for (char& byte : value_) byte = static_cast<char>(random.next());
}

std::string_view Dataset::key(uint64_t number) {
  // Adding kMaxKeys yields the leading zeros. Its 1 lands on the colon, which is then put back.
  char* colon = &key_[kPrefix.size() - 1];
  std::to_chars(colon, key_.data() + kKeyBytes, kMaxKeys + number);
  *colon = ':';
  return key_;
}

std::optional<uint64_t> Dataset::number_of(std::string_view key) {
  uint64_t number = 0;
  if (key.size() != kKeyBytes || !key.starts_with(kPrefix) ||
      std::from_chars(key.begin() + kPrefix.size(), key.end(), number).ptr != key.end()) {
    return std::nullopt;
  }
  return number;
}

std::string_view Dataset::value(uint64_t number) {
  copy_bytes(value_.data(), bytes_of(number).substr(0, value_.size()));
  return value_;
}

}  // namespace ikada::bench
