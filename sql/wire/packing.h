#pragma once

// The fields that PostgreSQL's messages and its binary COPY format are made of.

#include <boost/endian/conversion.hpp>
#include <concepts>
#include <optional>

#include "base/bytes.h"

namespace ikada::sql::wire {

// A value in its text or binary form, or nothing for NULL.
using RawValue = std::optional<Bytes>;

// The length that stands for NULL.
constexpr int32_t kNullLength = -1;

template <std::integral T>
void put(std::string& to, T value) {
  to += bytes_of(boost::endian::native_to_big(value));
}

template <std::integral T>
void put_at(std::string& to, size_t offset, T value) {
  store(&to[offset], boost::endian::native_to_big(value));
}

// Takes fields off the front of some bytes. Past their end it fails, and yields empty fields.
class Reader {
 public:
  explicit Reader(Bytes bytes) : rest_(bytes) {}

  bool ok() const { return ok_; }
  Bytes rest() const { return rest_; }

  Bytes bytes(size_t count) {
    ok_ = ok_ && count <= rest_.size();
    if (!ok_) return {};
    const Bytes taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <std::integral T>
  T integer() {
    const Bytes taken = bytes(sizeof(T));
    return ok_ ? boost::endian::big_to_native(load<T>(&taken.front())) : T{};
  }

  // Up to a zero byte.
  Bytes text() {
    const Bytes taken = bytes(rest_.find('\0'));
    bytes(1);
    return taken;
  }

  RawValue raw_value() {
    const auto length = integer<int32_t>();
    return length == kNullLength ? RawValue() : bytes(static_cast<uint32_t>(length));
  }

 private:
  Bytes rest_;
  bool ok_ = true;
};

}  // namespace ikada::sql::wire
