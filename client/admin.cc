#include "client/admin.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/random.h"
#include "protocol/commands.h"

namespace ikada::client {
namespace {

using namespace protocol;

constexpr Duration kResendInterval = 50ms;

}  // namespace

Admin::Admin(const ClientSettings& settings)
    : socket_(settings),
      transport_(*socket_.port, socket_.clock, fresh_seed()),
      id_(fresh_seed()) {}

bool Admin::receive(Address from, Authority /*sender*/, Bytes message, Instant /*now*/) {
  auto envelope = decode<Envelope>(message);
  if (!envelope) return false;
  const bool wanted = std::visit(Overloaded{
                                     [&](const StatusReply& reply) { return reply.id == id_; },
                                     [&](const AdminReply& reply) { return reply.id == id_; },
                                     [](const auto&) { return false; },
                                 },
                                 envelope->message);
  if (wanted) replies_.try_emplace(from, std::move(envelope->message));
  return true;
}

void Admin::call(const std::vector<Address>& nodes, const Message& request, Duration patience) {
  replies_.clear();
  const auto answered = [&](Address node) { return replies_.contains(node); };
  const Instant deadline = socket_.clock.now() + patience;
  for (Instant resend; !std::ranges::all_of(nodes, answered);) {
    const Instant now = socket_.clock.now();
    if (now >= deadline) return;
    if (now >= resend) {
      for (const Address node : nodes) {
        if (!answered(node)) transport_.send(node, Envelope{{}, request});
      }
      resend = now + kResendInterval;
    }
    transport_.flush();
    socket_.wait(std::min(resend, deadline));
    transport_.poll(*this);
  }
}

std::map<Address, ReplicaStatus> Admin::statuses(const std::vector<Address>& nodes,
                                                 Duration patience) {
  call(nodes, StatusRequest{++id_}, patience);
  if (replies_.empty() && !socket_.mismatch.empty()) throw SettingsError(socket_.mismatch);
  std::map<Address, ReplicaStatus> statuses;
  for (auto& [node, message] : replies_) {
    if (auto* reply = std::get_if<StatusReply>(&message)) statuses[node] = std::move(reply->status);
  }
  return statuses;
}

std::optional<AdminReply> Admin::call_leader(Address leader, const Message& request,
                                             Duration patience) {
  call({leader}, request, patience);
  const auto* reply = std::get_if<AdminReply>(&replies_[leader]);
  return reply != nullptr ? std::optional(*reply) : std::nullopt;
}

std::optional<AdminReply> Admin::change_membership(Address leader, Index based_on,
                                                   std::vector<Member> target, Duration patience) {
  return call_leader(leader, ChangeMembership{++id_, based_on, std::move(target)}, patience);
}

std::optional<AdminReply> Admin::transfer_leadership(Address leader, Term term, NodeId target,
                                                     Duration patience) {
  return call_leader(leader, TransferLeadership{++id_, term, target}, patience);
}

void Admin::request_digests(Address leader, uint64_t nonce) {
  transport_.send(leader, Envelope{{}, Submit{}}, Command(Verify{nonce}));
  transport_.flush();
}

}  // namespace ikada::client
