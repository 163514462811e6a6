#include <ikada/types.h>

#include "protocol/commands.h"

namespace ikada {

using protocol::Guard;
using protocol::Step;

KeyRange KeyRange::with_prefix(std::string_view prefix) {
  std::string end(prefix.substr(0, prefix.find_last_not_of('\xff') + 1));
  if (!end.empty()) end.back() = static_cast<char>(end.back() + 1);
  return {std::string(prefix), end};
}

Txn& Txn::if_version(std::string_view key, uint64_t version) {
  encode_onto(guards_, Guard(protocol::VersionIs{key, {version}}));
  return *this;
}

Txn& Txn::if_value(std::string_view key, std::string_view value) {
  encode_onto(guards_, Guard(protocol::ValueIs{key, value}));
  return *this;
}

Txn& Txn::if_unchanged(const KeyRange& range, uint64_t keys, uint64_t version) {
  encode_onto(guards_, Guard(protocol::RangeUnchanged{range.begin, range.end, keys, {version}}));
  return *this;
}

Txn& Txn::get(std::string_view key) {
  encode_onto(branch(), Step(protocol::Fetch{key}));
  return *this;
}

Txn& Txn::put(std::string_view key, std::string_view value) {
  encode_onto(branch(), Step(protocol::Put{key, value}));
  return *this;
}

Txn& Txn::del(std::string_view key) {
  encode_onto(branch(), Step(protocol::Delete{key}));
  return *this;
}

Txn& Txn::del_range(const KeyRange& range) {
  encode_onto(branch(), Step(protocol::DeleteRange{range.begin, range.end}));
  return *this;
}

Txn& Txn::add(std::string_view key, int64_t amount) {
  encode_onto(branch(), Step(protocol::Add{key, amount}));
  return *this;
}

Txn& Txn::otherwise() {
  in_otherwise_ = true;
  return *this;
}

void Txn::clear() {
  guards_.clear();
  placed_guards_.clear();
  then_.clear();
  otherwise_.clear();
  in_otherwise_ = false;
}

}  // namespace ikada
