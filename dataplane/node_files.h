#pragma once

#include "base/io/uring_disk.h"
#include "dataplane/node.h"
#include "dataplane/replica/options.h"

namespace ikada::dataplane {

// Opens and locks the node's log and pages, creating them if the node has never started.
[[nodiscard]] Expected<ReplicaFiles> open_files(UringDisk& disk, const NodeSettings& settings,
                                                const ReplicaOptions& options);

}  // namespace ikada::dataplane
