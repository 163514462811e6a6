// One-shot and interactive transactions.

#include <optional>

#include "client/c/handles.h"

using ikada::Transaction;
using ikada::Txn;
using namespace ikada::c;

// `whole` is false once a guard or a write was lost for lack of memory. The rest must not commit.
struct ikada_txn {
  Txn txn;
  bool whole = true;
};

struct ikada_transaction {
  std::optional<Transaction> owned;  // empty if a body has borrowed it
  Transaction& transaction = *owned;
  bool whole = true;
};

namespace {

constexpr std::string_view kNotWhole = "memory ran out while the transaction was being built";

// Unwinds Client::transact() from a body that did not finish.
struct Abandoned : std::exception {};

void extend(auto* handle, auto step) noexcept { handle->whole = handle->whole && completes(step); }

ikada_status answer_if_whole(const auto* handle, ikada_result* result, ikada_status if_thrown,
                             auto call) noexcept {
  return handle->whole ? answer(result, if_thrown, call) : result->fail(IKADA_REFUSED, kNotWhole);
}

}  // namespace

ikada_txn* ikada_txn_new() { return new (std::nothrow) ikada_txn; }
void ikada_txn_free(ikada_txn* txn) { delete txn; }

void ikada_txn_clear(ikada_txn* txn) {
  txn->txn.clear();
  txn->whole = true;
}

void ikada_txn_if_version(ikada_txn* txn, ikada_bytes key, uint64_t version) {
  extend(txn, [&] { txn->txn.if_version(view(key), version); });
}

void ikada_txn_if_value(ikada_txn* txn, ikada_bytes key, ikada_bytes value) {
  extend(txn, [&] { txn->txn.if_value(view(key), view(value)); });
}

void ikada_txn_if_absent(ikada_txn* txn, ikada_bytes key) {
  extend(txn, [&] { txn->txn.if_absent(view(key)); });
}

void ikada_txn_if_unchanged(ikada_txn* txn, ikada_range range, uint64_t keys, uint64_t version) {
  extend(txn, [&] { txn->txn.if_unchanged(key_range(range), keys, version); });
}

void ikada_txn_get(ikada_txn* txn, ikada_bytes key) {
  extend(txn, [&] { txn->txn.get(view(key)); });
}

void ikada_txn_put(ikada_txn* txn, ikada_bytes key, ikada_bytes value) {
  extend(txn, [&] { txn->txn.put(view(key), view(value)); });
}

void ikada_txn_del(ikada_txn* txn, ikada_bytes key) {
  extend(txn, [&] { txn->txn.del(view(key)); });
}

void ikada_txn_del_range(ikada_txn* txn, ikada_range range) {
  extend(txn, [&] { txn->txn.del_range(key_range(range)); });
}

void ikada_txn_add(ikada_txn* txn, ikada_bytes key, int64_t amount) {
  extend(txn, [&] { txn->txn.add(view(key), amount); });
}

void ikada_txn_otherwise(ikada_txn* txn) {
  extend(txn, [&] { txn->txn.otherwise(); });
}

ikada_status ikada_commit(ikada_client* client, const ikada_txn* txn, ikada_bytes id,
                          ikada_result* result) {
  return answer_if_whole(txn, result, IKADA_UNKNOWN, [&] {
    const ikada::Result outcome = client->client.commit(txn->txn, {.id = view(id)});
    for (const auto& step : outcome.steps) {
      result->append({{}, bytes_in(step.value), step.version, step.sum, step.found});
    }
    return result->conclude(outcome);
  });
}

ikada_transaction* ikada_begin(ikada_client* client) {
  return new_handle<ikada_transaction>([&] { return client->client.begin(); });
}

void ikada_transaction_free(ikada_transaction* transaction) { delete transaction; }

ikada_status ikada_transaction_get(ikada_transaction* transaction, ikada_bytes key,
                                   ikada_result* result) {
  return answer_if_whole(transaction, result, IKADA_UNAVAILABLE, [&] {
    return result->conclude_with_item(transaction->transaction.get(view(key)));
  });
}

ikada_status ikada_transaction_add(ikada_transaction* transaction, ikada_bytes key, int64_t amount,
                                   ikada_result* result) {
  return answer_if_whole(transaction, result, IKADA_UNAVAILABLE, [&] {
    return result->conclude_with_item(transaction->transaction.add(view(key), amount));
  });
}

ikada_cursor* ikada_transaction_scan(ikada_transaction* transaction, ikada_range range,
                                     uint64_t limit, bool reverse) {
  if (!transaction->whole) return nullptr;
  return new_handle<ikada_cursor>(
      [&] { return transaction->transaction.cursor(key_range(range), {limit, reverse}); });
}

void ikada_transaction_put(ikada_transaction* transaction, ikada_bytes key, ikada_bytes value) {
  extend(transaction, [&] { transaction->transaction.put(view(key), view(value)); });
}

void ikada_transaction_del(ikada_transaction* transaction, ikada_bytes key) {
  extend(transaction, [&] { transaction->transaction.del(view(key)); });
}

void ikada_transaction_del_range(ikada_transaction* transaction, ikada_range range) {
  extend(transaction, [&] { transaction->transaction.del_range(key_range(range)); });
}

ikada_status ikada_transaction_commit(ikada_transaction* transaction, ikada_result* result) {
  return answer_if_whole(transaction, result, IKADA_UNKNOWN,
                         [&] { return result->conclude(transaction->transaction.commit()); });
}

ikada_status ikada_transact(ikada_client* client, ikada_body body, void* context,
                            ikada_result* result) {
  bool whole = true;
  const auto attempt = [&](Transaction& transaction) {
    ikada_transaction borrowed{std::nullopt, transaction};
    bool finished = false;
    body(&borrowed, context, &finished);
    result->reset();  // the body may have used it for its own calls
    whole = borrowed.whole;
    if (!finished || !whole) throw Abandoned();
  };
  return answer(result, IKADA_UNKNOWN, [&] {
    try {
      return result->conclude(client->client.transact(attempt));
    } catch (const Abandoned&) {
      return whole ? result->fail(IKADA_ABANDONED, "the transaction's body did not finish")
                   : result->fail(IKADA_REFUSED, kNotWhole);
    }
  });
}
