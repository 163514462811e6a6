#pragma once

#include <atomic>

#include "protocol/link/keys.h"

namespace ikada::link {

// Hands new keys from a thread that may block to a worker that may not. The latest wins.
class KeyMailbox {
 public:
  ~KeyMailbox() { replace(nullptr); }

  void post(Keyring keys) { replace(std::make_unique<Keyring>(std::move(keys))); }

  std::optional<Keyring> take() {
    if (letter_.load(std::memory_order_relaxed) == nullptr) return std::nullopt;
    return std::move(*replace(nullptr));
  }

 private:
  std::unique_ptr<Keyring> replace(std::unique_ptr<Keyring> letter) {
    return std::unique_ptr<Keyring>(letter_.exchange(letter.release()));
  }

  std::atomic<Keyring*> letter_ = nullptr;
};

}  // namespace ikada::link
