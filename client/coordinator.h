#pragma once

#include "client/errands.h"
#include "client/shards.h"
#include "client/split_txn.h"

namespace ikada::client {

// Commits a transaction of several parts: Prepare on every shard but the home, Decide there, then
// Finish and Forget. An attempt that meets a lock is undone and made again. Whatever this leaves
// undone, the cluster settles.
Task commit_across(Errand& errand, Shards& shards, SplitTxn txn);

}  // namespace ikada::client
