#pragma once

#include <algorithm>
#include <vector>

#include "base/address.h"
#include "base/ids.h"

namespace ikada {

struct Member {
  NodeId id;
  Address address;

  bool operator==(const Member&) const = default;
  static auto fields(auto& self) { return std::tie(self.id, self.address); }
};

constexpr size_t majority_of(size_t voters) { return voters / 2 + 1; }

// The replicas of one shard.
struct Membership {
  std::vector<Member> voters;

  const Member* find(NodeId id) const {
    const auto found = std::ranges::find(voters, id, &Member::id);
    return found == voters.end() ? nullptr : &*found;
  }

  bool operator==(const Membership&) const = default;
  static auto fields(auto& self) { return std::tie(self.voters); }
};

}  // namespace ikada
