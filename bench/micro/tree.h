#pragma once

#include <array>
#include <memory>
#include <span>

#include "base/bytes.h"

namespace ikada::micro {

constexpr size_t kValueBytes = 64;

// About what a node applies in one run, and prefetches together.
constexpr size_t kBatchKeys = 200;

using Key = std::array<char, 16>;
using Batch = std::span<const Key>;

// A value starts with its key, so that every get can be checked.
inline std::array<char, kValueBytes> value_of(const Key& key) {
  std::array<char, kValueBytes> value{};
  store(value.data(), key);
  return value;
}

inline bool is_value_of(const Key& key, Bytes value) {
  return value.size() == kValueBytes && value.starts_with(bytes_of(key));
}

// An ordered store without a log, empty at first, that has memory enough for all its keys. Each
// takes a batch in the fastest way that it offers.
class Engine {
 public:
  virtual ~Engine() = default;

  virtual void put(Batch keys) = 0;

  // Returns how many of the keys have the right value.
  virtual size_t get(Batch keys) = 0;

  // Makes all puts so far durable. That may go on in the background until await_checkpoint().
  virtual void checkpoint() = 0;
  virtual void await_checkpoint() {}
};

using OpenEngine = std::unique_ptr<Engine> (*)(size_t keys);

// An engine's own file calls this before main(), so linking that file is all it takes.
bool add_engine(const char* name, OpenEngine open) noexcept;

template <class E>
std::unique_ptr<Engine> open_engine(size_t keys) {
  return std::make_unique<E>(keys);
}

// Registers tree/insert/NAME, tree/overwrite/NAME and tree/get/NAME for every engine.
void register_tree_suite(size_t keys);

}  // namespace ikada::micro
