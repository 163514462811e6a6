#pragma once

#include <ikada/types.h>

#include <list>
#include <string>
#include <vector>

#include "base/limits.h"
#include "base/time.h"
#include "client/results.h"
#include "client/router.h"
#include "client/snapshot.h"
#include "protocol/link/keys.h"

namespace ikada::client {

struct LaneOptions {
  Duration timeout;
  Keyspace keyspace;
  bool batch = true;
  bool read_only = false;  // the nodes would drop a write, so it is refused at once
  size_t max_requests = kMaxRequestsInFlight;  // fewer make a smaller client
};

// Where a read is to be answered from.
struct Source {
  ReadOptions options;
  Snapshot* snapshot = nullptr;

  bool operator==(const Source&) const = default;
};

// A request that was taken back out of its lane.
struct Unsent {
  Instant queued_at;
  std::string body;
  std::vector<Callback> callbacks;
  std::optional<Source> source;  // of reads
  bool is_scan = false;
};

// Operations that travel in one message and share a deadline.
struct Request {
  std::string body;
  std::vector<Callback> callbacks;
  Instant deadline;
  Instant sent_at;
  bool ever_sent = false;
  bool done = false;

  void open(Instant due) {
    body.clear();
    callbacks.clear();
    deadline = due;
    ever_sent = done = false;
  }

  // Whether an operation can join without overfilling the message or losing much of its time.
  bool accepts(size_t bytes, size_t max_body_bytes, Instant now, const LaneOptions& options) const {
    return options.batch && !ever_sent && !done && body.size() + bytes <= max_body_bytes &&
           callbacks.size() < kMaxOperationsPerRequest &&
           deadline >= now + options.timeout - options.timeout / 64;
  }

  // Lets go of the callbacks, and of a buffer that is too large to keep for the next request.
  void close() {
    callbacks.clear();
    if (body.capacity() > 2 * kMaxMtu) std::string().swap(body);
  }

  Unsent recall(const LaneOptions& options) {
    IKADA_ASSERT(!ever_sent);
    return {deadline - options.timeout, std::move(body), std::move(callbacks)};
  }

  void fail(Status status, std::string_view reason, size_t first = 0) {
    done = true;
    const ResultView result{.status = status, .reason = reason};
    for (size_t i = first; i < callbacks.size(); ++i) callbacks[i](result);
  }
};

// Why a request that changed nothing ran out of time.
inline std::string_view timeout_reason(const Router& router) {
  if (!router.ever_answered()) {
    return link::kNoAnswer;
  }
  return router.leader() ? "the leader answers probes but not this request; it is overloaded, or "
                           "the network drops datagrams as large as the mtu setting"
                         : "no leader was found in time; a majority of the nodes must be up";
}

}  // namespace ikada::client
