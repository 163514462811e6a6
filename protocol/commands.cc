#include "protocol/commands.h"

#include "base/limits.h"

namespace ikada::protocol {

bool well_formed_command(Bytes command) {
  const auto decoded = decode<Command>(command);
  if (!decoded || command.size() > kMaxWriteRequestBytes) return false;
  const auto* write = std::get_if<Write>(&*decoded);
  if (write == nullptr) return true;
  if (write->floor > write->sequence || write->sequence - write->floor >= kMaxRequestsInFlight) {
    return false;
  }
  size_t count = 0;
  return all_decoded<Operation>(write->operations.bytes, [&](const Operation& operation) {
    const auto* put = std::get_if<Put>(&operation);
    return ++count <= kMaxOperationsPerRequest && key_of(operation).size() <= kMaxKeyBytes &&
           (put == nullptr || put->value.size() <= kMaxValueBytes);
  });
}

}  // namespace ikada::protocol
