#pragma once

#include "dataplane/replica/replica.h"

namespace ikada::dataplane {

// Logs a line whenever a replica's leader, membership or condition changes.
class NodeLog {
 public:
  void observe(const Replica& replica);

 private:
  Term term_;
  NodeId leader_;
  Index membership_;
  protocol::Condition condition_ = protocol::Condition::kHealthy;
};

}  // namespace ikada::dataplane
