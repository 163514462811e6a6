// `ikada backup`, and its check.

#include <unistd.h>

#include <csignal>
#include <ctime>

#include "cli/backup_file.h"
#include "cli/draft_file.h"
#include "cli/facts.h"
#include "cli/members.h"
#include "cli/process.h"
#include "cli/rescue.h"
#include "cli/text.h"
#include "rescue/backup_writer.h"
#include "rescue/cut.h"

namespace ikada::cli {
namespace {

struct Summary {
  rescue::BackupHeader header;
  uint64_t data_bytes = 0;  // of the rows, before compression
  uint64_t file_bytes = 0;
};

void print_summary(const Summary& summary, bool json) {
  print_facts({{"format", uint64_t{rescue::kBackupVersion}},
               {"cluster", to_hex(summary.header.cluster.value)},
               {"taken", utc_text(summary.header.unix_seconds)},
               {"shards", summary.header.shards.size()},
               {"version", summary.header.latest().version.value},
               {"rows", summary.header.rows()},
               {"data_bytes", summary.data_bytes},
               {"file_bytes", summary.file_bytes}},
              json);
}

// The one that was asked for, or a healthy follower, since the leader has the most to do.
std::optional<Member> choose_source(const Survey& shard, const ReadOptions& read) {
  const std::vector<Member>& members = shard.membership().members;
  if (const Member* named = shard.membership().find(NodeId{read.from})) return *named;
  const auto best = std::ranges::max_element(members, {}, [&](const Member& member) {
    const protocol::ReplicaStatus* status = shard.of(member);
    if (status == nullptr) return std::tuple(false, false, false, false, Index{});
    const bool healthy = status->condition == protocol::Condition::kHealthy;
    const bool follows = status->leader && status->leader != status->node;
    return std::tuple(true, healthy, member.seat == Seat::kVoter, follows && !read.stale,
                      status->applied);
  });
  return best != members.end() ? std::optional(*best) : std::nullopt;
}

std::vector<rescue::Download::Source> choose_sources(const ClientSettings& settings,
                                                     const ReadOptions& read) {
  Cluster cluster(settings);
  const ClusterSurvey survey =
      read.stale ? cluster.survey_all() : cluster.survey_all_with_leaders();
  std::vector<rescue::Download::Source> sources;
  for (const Survey& shard : survey.shards()) {
    const std::optional<Member> source = choose_source(shard, read);
    if (!source) throw Failure(Exit::kUnavailable, survey.why_no_leader());
    sources.push_back({source->id, cluster.post_of(shard.id(), source->address)});
  }
  if (read.from != 0) member_of(survey, NodeId{read.from});
  return sources;
}

template <class T>
T arrived(Expected<T> result) {
  if (!result) throw Failure(Exit::kUnavailable, "no backup was made: " + result.error().message);
  if constexpr (!std::is_void_v<T>) return *std::move(result);
}

Summary stream_backup(const ClientOptions& client, const std::atomic<bool>& stop,
                      const rescue::BackupWriter::Sink& sink) {
  using enum protocol::BackupMode;
  const ClientSettings settings = client.admin_settings();
  const std::vector<rescue::Download::Source> sources = choose_sources(settings, client.read);
  rescue::Download download(settings, sources, stop);
  const auto began = static_cast<uint64_t>(std::time(nullptr));
  if (sources.size() > 1 && !client.read.stale) {
    arrived(rescue::open_at_cut(download, settings));
  } else {
    arrived(download.open(client.read.stale ? kStale : kLatest));
  }
  const bool one_moment = sources.size() == 1 || !client.read.stale;
  Summary summary{{ClusterId{settings.cluster}, began, download.states(), one_moment}};
  rescue::BackupWriter writer(summary.header, [&](Bytes bytes) {
    sink(bytes);
    summary.file_bytes += bytes.size();
  });

  Progress progress(true, summary.header.rows());
  for (uint64_t rows = 0; !download.finished(); progress.show(rows, rows)) {
    const rescue::Download::Block block = arrived(download.next_rows());
    writer.add(block.shard, block.rows);
    summary.data_bytes += block.rows.size();
    rows += block.count;
  }
  writer.finish();
  warn_unless_one_moment(summary.header);
  return summary;
}

}  // namespace

void backup(const ClientOptions& client, const std::string& file, bool overwrite) {
  if (file == "-") {
    if (isatty(STDOUT_FILENO) != 0) refuse("a backup is binary; send it to a file or a pipe");
    // If the reader goes away, the replica must still be told to let go of its checkpoint.
    std::signal(SIGPIPE, SIG_IGN);
    const Summary summary = stream_backup(client, false, write_output);
    flush_output();
    return notice("Backed up {}.", counted(summary.header.rows(), "row"));
  }
  const std::atomic<bool>& stop = catch_stop_signals();
  DraftFile draft(file, overwrite);
  const Summary summary = stream_backup(client, stop, [&](Bytes bytes) { draft.write(bytes); });
  draft.publish();
  print_summary(summary, client.json);
}

void check_backup(const std::string& file, bool json) {
  BackupFile backup(file);
  Summary summary{backup.header()};
  warn_unless_one_moment(summary.header);
  backup.read([&](ShardId, Bytes rows) { summary.data_bytes += rows.size(); });
  summary.file_bytes = backup.bytes_read();
  print_summary(summary, json);
  if (!json) print_line("\nThe backup is whole.");
}

}  // namespace ikada::cli
