#pragma once

#include "protocol/commands.h"
#include "protocol/key_span.h"

namespace ikada::protocol {

// What one guard or step touches.
struct Access {
  Bytes begin;
  std::optional<Bytes> end;  // none for the single key `begin`; bounded() otherwise
  bool writes = false;

  bool overlaps(Bytes low, Bytes high) const {
    return end ? std::max(low, begin) < std::min(high, *end) : low <= begin && begin < high;
  }
};

template <class T>
Access access_of(const T& any) {
  constexpr bool kWrites = std::same_as<T, Put> || std::same_as<T, Delete> ||
                           std::same_as<T, Add> || std::same_as<T, DeleteRange>;
  if constexpr (requires { any.key; }) {
    return {any.key, {}, kWrites};
  } else {
    return {any.begin, bounded(any.end), kWrites};
  }
}

template <class... Ts>
Access access_of(const std::variant<Ts...>& choice) {
  return std::visit([](const auto& any) { return access_of(any); }, choice);
}

// Whether `acceptable(Access)` holds for each guard, and each step of either branch.
bool all_accesses(const Transact& txn, auto acceptable) {
  const auto check = [&](const auto& any) { return acceptable(access_of(any)); };
  return all_decoded<Guard>(txn.guards, check) && all_decoded<Step>(txn.then, check) &&
         all_decoded<Step>(txn.otherwise, check);
}

}  // namespace ikada::protocol
