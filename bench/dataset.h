#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ikada::bench {

// The benchmark's keys and values, by number. A value follows from its key and its size alone, so
// any read can be checked without remembering what was written. A view lasts until the next call.
class Dataset {
 public:
  static constexpr size_t kKeyBytes = 16;
  static constexpr uint64_t kMaxKeys = 1'000'000'000'000;
  static constexpr std::string_view kEnd = "key;";  // just past every key

  // The inverse of key().
  static std::optional<uint64_t> number_of(std::string_view key);

  explicit Dataset(size_t value_bytes);

  std::string_view key(uint64_t number);
  std::string_view value(uint64_t number);

 private:
  std::string key_ = "key:000000000000";
  std::string value_;
};

}  // namespace ikada::bench
