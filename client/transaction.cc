#include "client/handles.h"

namespace ikada {

Transaction::Transaction(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Transaction::Transaction(Transaction&&) noexcept = default;
Transaction& Transaction::operator=(Transaction&&) noexcept = default;
Transaction::~Transaction() = default;

Result Transaction::get(std::string_view key) {
  if (!parts_->reader.state().ok()) return parts_->reader.state();
  if (const auto own = parts_->draft.writes().find(key)) {
    return *own ? Result{.value = std::string(**own)}
                : client::failure(protocol::Declined::kNotFound);
  }
  Result result = parts_->reader.get(key);
  if (parts_->reader.state().ok()) parts_->draft.note_read(key, result.version);
  return result;
}

Cursor Transaction::cursor(const KeyRange& range, ScanOptions options) {
  return Cursor(std::make_unique<Cursor::Parts>(
      Cursor::Parts{nullptr, parts_->reader, {range, options, &parts_->draft}}));
}

void Transaction::put(std::string_view key, std::string_view value) {
  parts_->draft.writes().set(key, value);
}

void Transaction::del(std::string_view key) { parts_->draft.writes().set(key, std::nullopt); }

void Transaction::del_range(const KeyRange& range) {
  parts_->draft.writes().erase_range(range.begin, range.end);
}

Result Transaction::add(std::string_view key, int64_t amount) {
  Result old = get(key);
  if (!old.ok() && old.status != Status::kNotFound) return old;
  const auto sum =
      protocol::add_to(old.ok() ? std::optional<Bytes>(old.value) : std::nullopt, amount);
  if (!sum) return client::failure(sum.error());
  put(key, sum->text());
  return {.sum = sum->value};
}

Result Transaction::commit() { return parts_->commit(); }

Result Transaction::Parts::commit() {
  if (outcome) return {Status::kRefused, "the transaction has ended"};
  Result result = reader.state();
  reader.close();
  const client::Snapshot& snapshot = reader.snapshot();
  if (result.ok() && draft.writes().empty() && snapshot.is_one_moment()) {
    // What it read was all true at one moment of its life, so there is nothing to check.
    result.version = snapshot.version().value_or(Version{}).value;
  } else if (result.ok()) {
    const Txn txn = draft.as_txn();
    result = connection.await(
        [&](client::Core& core, const Callback& done) { return core.commit(txn, {}, done); });
    result.steps.clear();
    if (result.status == Status::kConflict) result.reason = "what the transaction read has changed";
  }
  return outcome.emplace(std::move(result));
}

bool Transaction::Parts::abandon_if_misled() {
  draft.writes().clear();
  return !commit().ok();
}

void Transaction::rollback() {
  if (!parts_->outcome) parts_->outcome = parts_->reader.state();
  parts_->reader.close();
}

}  // namespace ikada
