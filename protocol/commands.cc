#include "protocol/commands.h"

#include <charconv>

#include "protocol/key_span.h"

namespace ikada::protocol {
namespace {

static_assert(kMaxValueBytes == kMiB && kMaxTransactionBytes == 16 * kMiB &&
                  kMaxTransactionOperations == 200'000 && kMaxRequestIdBytes == 256,
              "the messages name them");

// Each returns what is wrong, or nothing.
Bytes breach_in(const auto& step) {
  if constexpr (requires { step.key; }) {
    if (step.key.size() > kMaxKeyBytes) return kKeyTooLong;
  } else if (step.begin.size() > kMaxBoundBytes || step.end.size() > kMaxBoundBytes) {
    return kKeyTooLong;
  }
  if constexpr (requires { step.value; }) {
    if (step.value.size() > kMaxValueBytes) {
      return "the value is longer than the limit of 1 MiB (1,048,576 bytes)";
    }
  }
  return {};
}

template <class T>
Bytes breach_in_list(Bytes list, size_t& count) {
  Bytes breach;
  const bool acceptable = all_decoded<T>(list, [&](const T& element) {
    breach = ++count > kMaxTransactionOperations
                 ? "the transaction has more than the limit of 200,000 operations"
                 : std::visit([](const auto& any) { return breach_in(any); }, element);
    return breach.empty();
  });
  return acceptable || !breach.empty() ? breach : "the transaction is malformed";
}

Bytes breach_in(const Transact& txn) {
  if (txn.id.size() > kMaxRequestIdBytes) return "the id is longer than the limit of 256 bytes";
  if (txn.guards.size() + txn.then.size() + txn.otherwise.size() > kMaxTransactionBytes) {
    return "the transaction is larger than the limit of 16 MiB";
  }
  size_t count = 0;
  Bytes breach = breach_in_list<Guard>(txn.guards, count);
  if (breach.empty()) breach = breach_in_list<Step>(txn.then, count);
  return breach.empty() ? breach_in_list<Step>(txn.otherwise, count) : breach;
}

bool keeps_to_limits(const Write& write) {
  size_t count = 0;
  return write.floor <= write.sequence && write.sequence - write.floor < kMaxRequestsInFlight &&
         write.keyspace != kSystemKeyspace &&
         all_decoded<Operation>(
             write.operations.bytes,
             [&](const Operation& operation) {
               return ++count <= kMaxOperationsPerRequest && broken_limit(operation).empty();
             });
}

}  // namespace

Bytes broken_limit(const Operation& operation) {
  return std::visit([](const auto& any) { return breach_in(any); }, operation);
}

std::optional<Command> checked_command(Bytes encoded) {
  std::optional<Command> command = decode<Command>(encoded);
  const auto* write = command ? std::get_if<Write>(&*command) : nullptr;
  if (encoded.size() > kMaxWriteRequestBytes || (write != nullptr && !keeps_to_limits(*write)))
    command.reset();
  return command;
}

tl::expected<Number, Declined> add_to(std::optional<Bytes> value, int64_t amount) {
  Number sum;
  if (value) {
    const auto [end, error] = std::from_chars(value->begin(), value->end(), sum.value);
    if (error != std::errc{} || end != value->end()) return tl::unexpected(Declined::kNotANumber);
  }
  if (__builtin_add_overflow(sum.value, amount, &sum.value))
    return tl::unexpected(Declined::kOverflow);
  sum.size =
      std::to_chars(sum.digits.begin(), sum.digits.end(), sum.value).ptr - sum.digits.begin();
  return sum;
}

}  // namespace ikada::protocol
