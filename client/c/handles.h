#pragma once

// What the handles of <ikada/ikada.h> hold, and the two ways in which exceptions are kept from C.

#include <ikada/client.h>
#include <ikada/ikada.h>

#include <array>
#include <new>

struct ikada_client {
  ikada::Client client;
};

struct ikada_cursor {
  ikada::Cursor cursor;
};

struct ikada_result {
 public:
  void reset() noexcept;

  // Copies the item's key and value.
  void append(ikada_item item);

  // Each ends a call, and returns its status.
  ikada_status conclude(const ikada::Result& outcome) noexcept;
  ikada_status conclude_with_item(const ikada::Result& outcome);
  ikada_status fail(ikada_status status, std::string_view why) noexcept;

  std::array<char, 1024> reason{};  // fixed, so that running out of memory can be reported
  uint64_t version = 0;
  std::vector<ikada_item> items;
  std::string bytes;

 private:
  void set_reason(std::string_view why) noexcept;
};

namespace ikada::c {

inline std::string_view view(ikada_bytes bytes) { return {bytes.data, bytes.size}; }
inline ikada_bytes bytes_in(std::string_view text) { return {text.data(), text.size()}; }
inline ReadOptions read_options(ikada_read_options options) {
  return {.stale = options.stale, .from = options.from};
}
KeyRange key_range(ikada_range range);

// Runs a call that fills `result`. An exception becomes the status `if_thrown`, which must be
// IKADA_UNKNOWN wherever a write may have been sent.
ikada_status answer(ikada_result* result, ikada_status if_thrown, auto call) noexcept {
  result->reset();
  try {
    return call();
  } catch (const std::exception& error) {
    return result->fail(if_thrown, error.what());
  }
}

// Returns false if `call` threw.
bool completes(auto call) noexcept {
  try {
    call();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

// A new handle around what `make` returns, or null if that threw.
template <class Handle>
Handle* new_handle(auto make) noexcept {
  Handle* handle = nullptr;
  completes([&] { handle = new (std::nothrow) Handle{make()}; });
  return handle;
}

}  // namespace ikada::c
