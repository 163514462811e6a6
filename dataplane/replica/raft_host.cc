#include "dataplane/replica/raft_host.h"

namespace ikada::dataplane {

RaftHost::RaftHost(wal::Log& log, Peers& peers, protocol::Counters& counters)
    : log_(log), peers_(peers), counters_(counters), max_append_bytes_(peers.max_append_bytes()) {
  IKADA_ASSERT(protocol::entry_payload_limit(peers.transport().max_unsplit_bytes()) +
                   kMaxEntryHeaderBytes <=
               max_append_bytes_);
}

void RaftHost::append(Index index, const Entry& entry) {
  if (index <= log().last().index) ++counters_.truncations;
  log_.append(index, entry);
}

void RaftHost::restart_log(LogPosition start, const Membership& membership) {
  log_.restart(start, membership);
}

EntryRun RaftHost::entries_for(NodeId follower, Index first, Index last) {
  if (!readers_.contains(follower)) {
    std::erase_if(readers_, [&](const auto& reader) {
      return log().membership().find(reader.first) == nullptr && !reader.second.busy();
    });
  }
  return readers_.try_emplace(follower, log_).first->second.read(first, last, max_append_bytes_);
}

}  // namespace ikada::dataplane
