#include "cli/monitor/metrics.h"

#include <unistd.h>

#include <ctime>
#include <fstream>

#include "base/shard_ids.h"
#include "cli/diagnosis.h"
#include "cli/monitor/exposition.h"
#include "cli/text.h"
#include "dataplane/shards/folders.h"

namespace ikada::monitor {
namespace {

using namespace dataplane;
using namespace protocol;

uint64_t flag(bool holds) { return holds ? 1 : 0; }

void describe_process(Exposition& out, uint64_t dropped_log_lines) {
  out.counter("cpu_seconds_total", "CPU time of the whole process.")
      .add(std::clock() * (Duration(1s) / CLOCKS_PER_SEC));
  uint64_t mapped_pages = 0;
  uint64_t resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages) {
    out.gauge("resident_memory_bytes", "Memory in use, apart from huge pages.")
        .add(resident_pages * sysconf(_SC_PAGESIZE));
  }
  out.counter("log_lines_dropped_total", "Messages lost because standard error was not being read.")
      .add(dropped_log_lines);
}

void describe_disk(Exposition& out, const NodeSettings& settings, FileKind kind) {
  const auto& folder = kind == FileKind::kLog ? settings.log_folder : settings.pages_folder;
  const Exposition::Labels labels{{"file", ShardFile{kind}.name()}};
  std::error_code error;
  uint64_t total = 0;
  for (const ShardId shard : shard_ids(settings.shards)) {
    const uint64_t bytes = file_size(folder / ShardFile{kind, shard}.name(), error);
    if (!error) total += bytes;
  }
  out.gauge("file_bytes", "All shards' files, with the space they have reserved.")
      .add(total, labels);
  if (const std::filesystem::space_info disk = space(folder, error); !error) {
    out.gauge("disk_bytes", "The size of the file's filesystem.").add(disk.capacity, labels);
    out.gauge("disk_free_bytes", "What the file can still grow by.").add(disk.available, labels);
  }
}

void describe_worker(Exposition& out, const Report& report) {
  auto stages = out.counter("worker_seconds_total", "The worker's time, by stage of its loop.");
  for (size_t stage = 0; stage < kStageNames.size(); ++stage) {
    stages.add(report.worker.stage_times[stage], {{"stage", std::string(kStageNames[stage])}});
  }
  out.counter("worker_cpu_seconds_total", "CPU time of the worker's thread.").add(report.cpu_time);
  out.histogram("worker_turn_seconds", "Turns of the loop that had work.")
      .add(report.worker.busy_turns);
  out.counter("datagrams_total", "Datagrams through the port.")
      .add(report.datagrams_received, {{"direction", "in"}})
      .add(report.datagrams_sent, {{"direction", "out"}});
  out.counter("datagram_bytes_total", "Their UDP payloads.")
      .add(report.bytes_received, {{"direction", "in"}})
      .add(report.bytes_sent, {{"direction", "out"}});
  out.counter("datagrams_dropped_total", "Malformed, forged, forbidden or unsendable datagrams.")
      .add(report.datagrams_dropped);
}

void describe_consensus(Exposition& out, const ShardReport& shard) {
  const ReplicaStatus& status = shard.own.status;
  out.gauge("ready", "Whether the replica can take requests.")
      .add(flag(cli::why_not_ready(status).empty()));
  out.gauge("is_leader", "Whether this replica leads.").add(flag(status.role == Role::kLeader));
  out.gauge("has_leader", "Whether it knows of a leader.").add(flag(status.leader != NodeId{}));
  out.gauge("term", "Raft's term.").add(status.term.value);
  out.counter("campaigns_total", "Times that it stood for election.").add(shard.metrics.campaigns);
  out.counter("leader_changes_total", "New leaders seen.").add(shard.metrics.leader_changes);
  auto conditions = out.gauge("condition", "1 for the condition that the replica is in.");
  for (uint8_t code = 0; code <= static_cast<uint8_t>(Condition::kLast); ++code) {
    const Condition condition{code};
    conditions.add(flag(status.condition == condition),
                   {{"condition", std::string(name_of(condition))}});
  }
  out.gauge("log_index", "Positions in the log.")
      .add(status.log_start.value, {{"position", "start"}})
      .add(status.checkpoint.value, {{"position", "checkpoint"}})
      .add(status.applied.value, {{"position", "applied"}})
      .add(status.commit.value, {{"position", "commit"}})
      .add(status.last.value, {{"position", "last"}});
  out.gauge("apply_lag_entries", "Committed entries that are not yet applied.")
      .add(cli::entries_between(status.applied, status.commit));
  for (const FollowerStatus& follower : status.followers) {
    const Exposition::Labels labels{{"follower", fmt::to_string(follower.node.value)}};
    out.gauge("follower_up", "Whether the leader hears from it.").add(flag(follower.live), labels);
    out.gauge("follower_lag_entries", "Committed entries that it has not stored.")
        .add(cli::entries_between(follower.match, status.commit), labels);
  }
}

void describe_requests(Exposition& out, const ShardReport& shard) {
  const ReplicaMetrics& metrics = shard.metrics;
  out.counter("operations_total", "Writes applied, and keys and scans read.")
      .add(shard.own.write_operations, {{"kind", "write"}})
      .add(shard.own.read_operations, {{"kind", "read"}});
  out.counter("requests_shed_total", "Requests dropped unanswered, which their clients repeat.")
      .add(metrics.writes_shed, {{"kind", "write"}})
      .add(metrics.reads_shed, {{"kind", "read"}});
  out.histogram("write_seconds", "From a write request's arrival at the leader to each stage.")
      .add(metrics.write_durable, {{"stage", "durable"}})
      .add(metrics.write_committed, {{"stage", "committed"}})
      .add(metrics.write_applied, {{"stage", "applied"}})
      .add(metrics.write_replied, {{"stage", "replied"}});
  out.histogram("append_seconds", "From an entry's arrival at a follower until it is durable.")
      .add(metrics.append_durable);
  out.histogram("read_seconds", "From a read request's arrival until its reply is sent.")
      .add(metrics.read_replied);
}

void describe_storage(Exposition& out, const ShardReport& shard) {
  const ReplicaStatus& status = shard.own.status;
  out.histogram("log_batch_bytes", "The size of each write to the log.").add(shard.log_batch_bytes);
  out.histogram("log_batch_entries", "The entries in each.").add(shard.log_batch_entries);
  out.gauge("keys", "Keys stored.").add(status.keys);
  out.gauge("used_bytes", "The part of the file that is in use.")
      .add(shard.log_kept_bytes, {{"file", "log"}})
      .add(shard.pages_used_bytes, {{"file", "pages"}});
  out.gauge("dirty_bytes", "Changed pages that are not yet written.").add(shard.dirty_bytes);
  out.counter("cache_hits_total", "Pages found in memory.").add(shard.cache_hits);
  out.counter("cache_misses_total", "Pages read from the disk.").add(shard.pages_read);
  out.counter("pages_written_total", "Pages written from the cache.").add(shard.pages_written);
  out.counter("checkpoints_total", "Checkpoints made.").add(status.counters.checkpoints);
  out.counter("snapshots_installed_total", "Snapshots fetched from a peer.")
      .add(status.counters.snapshots_installed);
  out.counter("truncations_total", "Times that uncommitted entries were replaced.")
      .add(status.counters.truncations);
  out.counter("repairs_total", "Times that damage was found.").add(status.counters.repairs);
}

}  // namespace

std::string metrics_text(const NodeSettings& settings, const std::optional<NodeReport>& report,
                         uint64_t dropped_log_lines) {
  Exposition out;
  Exposition::Labels labels{{"cluster", cli::to_hex(settings.cluster.value)},
                            {"node", fmt::to_string(settings.id.value)}};
  out.set_labels(labels);
  out.gauge("worker_up", "0 while a worker starts, or is stuck.").add(flag(report.has_value()));
  describe_process(out, dropped_log_lines);
  describe_disk(out, settings, FileKind::kLog);
  describe_disk(out, settings, FileKind::kPages);
  if (!report) return out.text();

  const protocol::Setup& setup = report->workers.front().setup;
  out.gauge("info", "How the node is set up.")
      .add(1, {{"version", setup.version},
               {"port", setup.port},
               {"driver", setup.driver},
               {"cores", setup.cores}});
  labels.emplace_back("worker", "");
  for (size_t worker = 0; worker < report->workers.size(); ++worker) {
    labels.back().second = fmt::to_string(worker);
    out.set_labels(labels);
    describe_worker(out, report->workers[worker]);
  }
  labels.back().first = "shard";
  for (const ShardReport& shard : report->shards) {
    labels.back().second = fmt::to_string(shard.shard.value);
    out.set_labels(labels);
    describe_consensus(out, shard);
    describe_requests(out, shard);
    describe_storage(out, shard);
  }
  return out.text();
}

}  // namespace ikada::monitor
