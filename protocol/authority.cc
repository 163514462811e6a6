#include "protocol/authority.h"

#include "base/overloaded.h"
#include "protocol/two_phase.h"

namespace ikada::protocol {
namespace {

// What a read across shards needs. With patience, a reader could stop all writes for 30 s.
bool only_fences_a_range(const Operation& operation) {
  const auto* across = std::get_if<Across>(&operation);
  const auto move = across != nullptr ? decode<Move>(across->move) : std::nullopt;
  if (!move) return false;
  const auto* fence = std::get_if<Fence>(&*move);
  if (fence == nullptr) return std::holds_alternative<Release>(*move);
  return !fence->everything && fence->patience == 0;
}

bool may_submit(Authority sender, Bytes encoded) {
  if (sender == Authority::kAdmin) return true;
  const auto command = decode<Command>(encoded);
  if (!command) return false;
  const auto* write = std::get_if<Write>(&*command);
  if (write == nullptr) {
    return sender == Authority::kReadWrite && std::holds_alternative<OpenSession>(*command);
  }
  if (sender == Authority::kPeer) return !write->session;
  if (write->keyspace == kSqlKeyspace) return false;
  return write->session ? sender == Authority::kReadWrite
                        : all_decoded<Operation>(write->operations.bytes, only_fences_a_range);
}

}  // namespace

bool may_send(Authority sender, const Message& message) {
  const bool admin = sender == Authority::kAdmin;
  const bool peer = sender == Authority::kPeer;
  return std::visit(
      Overloaded{
          [&](const Submit& submit) { return may_submit(sender, submit.command.bytes); },
          [&](const Read& read) { return admin || read.keyspace != kSqlKeyspace; },
          [&](const PeerMessage&) { return peer; },
          [&](const GossipMessage&) { return peer; },
          [&](const AddReplica&) { return admin; },
          [&](const WriteReply&) { return peer; },
          [&](const ChangeMembership&) { return admin; },
          [&](const TransferLeadership&) { return admin; },
          [&](const BackupRequest&) { return admin; },
          [&](const CloseBackup&) { return admin; },
          [](const auto&) { return true; },
      },
      message);
}

}  // namespace ikada::protocol
