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
  const std::optional<LogPosition> last = last_position(append.previous, append.entries.bytes);
  return last && plausible(append.previous, append.term) && last->term <= append.term;
}

bool check(const InstallSnapshot& install) {
  return plausible(install.position, install.term) &&
         install.membership.index <= install.position.index &&
         check_members(install.membership.members);
}

bool check(const AppendAck& ack) { return std::max(ack.durable, ack.commit) <= ack.received; }

bool check(const auto& /*needs no check*/) { return true; }

}  // namespace

bool well_formed(const Message& message) {
  return std::visit([](const auto& any) { return any.term.value < kCounterLimit && check(any); },
                    message);
}

}  // namespace ikada::raft
