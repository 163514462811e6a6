#include "protocol/commands.h"

#include <charconv>

#include "base/overloaded.h"
#include "protocol/key_span.h"
#include "protocol/two_phase.h"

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

Bytes breach_in(const Across& across) {
  constexpr Bytes kMalformed = "the move is malformed";
  const std::optional<Move> move = decode<Move>(across.move);
  if (!move) return kMalformed;
  return std::visit(Overloaded{
                        [&](const Prepare& prepare) {
                          const bool sound = prepare.patience <= kMaxPatience &&
                                             prepare.part.id.empty() &&
                                             prepare.txn.home.value < kMaxShards;
                          return sound ? breach_in(prepare.part) : kMalformed;
                        },
                        [&](const Decide& decide) {
                          return well_formed(decide.others) ? breach_in(decide.part) : kMalformed;
                        },
                        [&](const Fence& fence) {
                          return fence.patience <= kMaxPatience ? breach_in(fence) : kMalformed;
                        },
                        [](const auto&) { return Bytes(); },
                    },
                    *move);
}

bool may_go_without_session(const Operation& operation) {
  const auto* across = std::get_if<Across>(&operation);
  return across != nullptr && !needs_session(*decode<Move>(across->move));
}

bool keeps_to_limits(const Write& write) {
  size_t count = 0;
  return write.floor <= write.sequence && write.sequence - write.floor < kMaxRequestsInFlight &&
         write.keyspace != kSystemKeyspace &&
         all_decoded<Operation>(
             write.operations.bytes,
             [&](const Operation& operation) {
               return ++count <= kMaxOperationsPerRequest && broken_limit(operation).empty() &&
                      (write.session || may_go_without_session(operation));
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

std::expected<Number, Declined> add_to(std::optional<Bytes> value, int64_t amount) {
  Number sum;
  if (value) {
    const auto [end, error] = std::from_chars(value->begin(), value->end(), sum.value);
    if (error != std::errc{} || end != value->end()) return std::unexpected(Declined::kNotANumber);
  }
  if (__builtin_add_overflow(sum.value, amount, &sum.value))
    return std::unexpected(Declined::kOverflow);
  sum.size =
      std::to_chars(sum.digits.begin(), sum.digits.end(), sum.value).ptr - sum.digits.begin();
  return sum;
}

}  // namespace ikada::protocol
