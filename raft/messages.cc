#include "raft/messages.h"

#include "base/log_outline.h"

namespace ikada::raft {
namespace {

// No real counter gets this far, and refusing the rest keeps arithmetic on them from wrapping.
constexpr uint64_t kCounterLimit = uint64_t{1} << 63;

bool plausible(LogPosition position, Term term) {
  return position.term <= term && position.index.value < kCounterLimit;
}

bool check(const Append& append) {
  LogPosition last = append.previous;
  return plausible(last, append.term) &&
         all_decoded<Entry>(append.entries.bytes, [&](const Entry& entry) {
           const bool in_order = last.term <= entry.term && entry.term <= append.term;
           last = {entry.term, last.index + 1};
           return in_order && entry.payload.size() <= kMaxEntryPayloadBytes &&
                  (entry.kind != EntryKind::kMembership ||
                   membership_in(entry.payload, last.index));
         });
}

bool check(const InstallSnapshot& install) {
  return plausible(install.position, install.term) &&
         install.membership.index <= install.position.index &&
         check_members(install.membership.members);
}

bool check(const AppendAck& ack) { return ack.durable <= ack.received; }

bool check(const auto& /*needs no check*/) { return true; }

}  // namespace

bool well_formed(const Message& message) {
  return std::visit([](const auto& any) { return any.term.value < kCounterLimit && check(any); },
                    message);
}

}  // namespace ikada::raft
