#pragma once

#include "storage/editor.h"
#include "storage/locks.h"
#include "storage/rulings.h"
#include "storage/sessions.h"

namespace ikada::storage {

// All the replicated state that is not in the tree. A checkpoint holds it whole.
struct State {
  explicit State(SessionLimits limits = {}) : sessions(limits) {}

  std::string save() const {
    std::string saved = encode(ledger);
    locks.save(saved);
    rulings.save(saved);
    sessions.save(saved);
    return saved;
  }

  // A store that has never had a checkpoint has saved nothing.
  [[nodiscard]] bool load(Bytes saved) {
    if (saved.empty()) return load(State().save());
    Decoder decoder(saved);
    return decoder.get(ledger) && locks.load(decoder) && rulings.load(decoder) &&
           sessions.load(decoder.rest());
  }

  // At least what save() would write.
  size_t saved_bytes() const {
    return sizeof ledger + locks.saved_bytes() + rulings.saved_bytes() + sessions.saved_bytes();
  }

  Ledger ledger;
  Locks locks;
  Rulings rulings;
  Sessions sessions;
};

}  // namespace ikada::storage
