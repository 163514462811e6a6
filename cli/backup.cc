// `ikada backup`, and its check.

#include <unistd.h>

#include <csignal>
#include <ctime>

#include "cli/backup_file.h"
#include "cli/cluster.h"
#include "cli/draft_file.h"
#include "cli/facts.h"
#include "cli/process.h"
#include "cli/rescue.h"
#include "cli/text.h"
#include "rescue/backup_writer.h"
#include "rescue/download.h"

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
               {"version", summary.header.latest().version.value},
               {"rows", summary.header.rows()},
               {"data_bytes", summary.data_bytes},
               {"file_bytes", summary.file_bytes}},
              json);
}

// A healthy follower if there is one, since the leader has the most to do.
Member choose_source(const ClientSettings& settings, const ReadOptions& read) {
  Cluster cluster(settings);
  const Survey survey = read.stale ? cluster.survey() : cluster.survey_with_leader();
  if (survey.answers().empty()) throw Failure(Exit::kUnavailable, survey.why_no_leader());
  const std::vector<Member>& members = survey.membership().members;
  if (read.from != 0) {
    const Member* named = survey.membership().find(NodeId{read.from});
    if (named == nullptr) refuse(fmt::format("node {} is not a member", read.from));
    return *named;
  }
  const auto best = std::ranges::max_element(members, {}, [&](const Member& member) {
    const protocol::ReplicaStatus* status = survey.of(member);
    if (status == nullptr) return std::tuple(false, false, false, Index{});
    const bool healthy = status->condition == protocol::Condition::kHealthy;
    const bool follows = status->leader && status->leader != status->node;
    return std::tuple(true, healthy, follows && !read.stale, status->applied);
  });
  if (best == members.end()) throw Failure(Exit::kUnavailable, survey.why_no_leader());
  return *best;
}

Summary stream_backup(const ClientOptions& client, const std::atomic<bool>& stop,
                      const rescue::BackupWriter::Sink& sink) {
  const ClientSettings settings = client.admin_settings();
  const Member source = choose_source(settings, client.read);
  const auto arrived = [&](auto result) {
    if (result) return *result;
    throw Failure(Exit::kUnavailable, fmt::format("no backup was made from node {}: {}",
                                                  source.id.value, result.error().message));
  };
  rescue::Download download(settings, source.address, client.read.stale, stop);
  const auto began = static_cast<uint64_t>(std::time(nullptr));
  Summary summary{{ClusterId{settings.cluster}, began, {arrived(download.open())}}};
  rescue::BackupWriter writer(summary.header, [&](Bytes bytes) {
    sink(bytes);
    summary.file_bytes += bytes.size();
  });

  uint64_t count = 0;
  Progress progress(true, summary.header.rows());
  while (!download.finished()) {
    const Bytes rows = arrived(download.next_rows());
    if (!all_decoded<protocol::Row>(rows, [&](const protocol::Row&) { return ++count > 0; })) break;
    writer.add({}, rows);
    summary.data_bytes += rows.size();
    progress.show(count, count);
  }
  if (!download.finished() || count != summary.header.rows()) {
    throw Failure(Exit::kUnavailable, fmt::format("no backup was made: node {} sent {} rows of {}",
                                                  source.id.value, count, summary.header.rows()));
  }
  writer.finish();
  return summary;
}

}  // namespace

void backup(const ClientOptions& client, const RescueOptions& options) {
  if (options.file == "-") {
    if (isatty(STDOUT_FILENO) != 0) refuse("a backup is binary; send it to a file or a pipe");
    // If the reader goes away, the replica must still be told to let go of its checkpoint.
    std::signal(SIGPIPE, SIG_IGN);
    const Summary summary = stream_backup(client, false, write_output);
    flush_output();
    return notice("Backed up {}.", counted(summary.header.rows(), "row"));
  }
  const std::atomic<bool>& stop = catch_stop_signals();
  DraftFile file(options.file, options.overwrite);
  const Summary summary = stream_backup(client, stop, [&](Bytes bytes) { file.write(bytes); });
  file.publish();
  print_summary(summary, client.json);
}

void check_backup(const std::string& file, bool json) {
  BackupFile backup(file);
  Summary summary{backup.header()};
  backup.read([&](Bytes rows) { summary.data_bytes += rows.size(); });
  summary.file_bytes = backup.bytes_read();
  print_summary(summary, json);
  if (!json) print_line("\nThe backup is whole.");
}

}  // namespace ikada::cli
