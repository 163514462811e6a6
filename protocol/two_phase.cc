#include "protocol/two_phase.h"

#include "base/crc32c.h"

namespace ikada::protocol {

std::optional<Transact> transaction_in(const Operation& operation) {
  if (const auto* txn = std::get_if<Transact>(&operation)) return *txn;
  const auto* across = std::get_if<Across>(&operation);
  if (across == nullptr) return {};
  const Move move = *decode<Move>(across->move);
  if (const auto* prepare = std::get_if<Prepare>(&move)) return prepare->part;
  if (const auto* decide = std::get_if<Decide>(&move)) return decide->part;
  return {};
}

uint64_t fingerprint_of(const Transact& txn) {
  if (txn.id.empty()) return 0;
  uint64_t hash = 0;
  Encoder([&](Bytes piece) { hash = crc64(piece, hash); }).put(txn);
  return hash;
}

bool well_formed(const OperationResult& result) {
  const auto* decided = std::get_if<Decided>(&result);
  return decided == nullptr ||
         all_decoded<StepResult>(decided->steps, [](const auto&) { return true; });
}

bool well_formed(const Prepared& prepared) {
  return std::ranges::all_of(std::array{prepared.then, prepared.otherwise}, [](Bytes branch) {
    const auto result = decode<OperationResult>(branch);
    return result && well_formed(*result) &&
           (std::holds_alternative<Decided>(*result) || std::holds_alternative<Declined>(*result));
  });
}

}  // namespace ikada::protocol
