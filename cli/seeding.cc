#include "cli/seeding.h"

#include "cli/exit.h"
#include "cli/new_file.h"
#include "cli/process.h"
#include "cli/text.h"
#include "rescue/fresh_version.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const dataplane::NodeSettings& node) { return node.data_folder.parent_path(); }

}  // namespace

Seeding::OwnFolders::~OwnFolders() {
  std::error_code ignored;
  for (const fs::path& folder : of_nodes) fs::remove_all(folder, ignored);
  if (!of_cluster.empty()) fs::remove(of_cluster, ignored);
}

Seeding::Seeding(std::vector<dataplane::NodeSettings> nodes)
    : nodes_(std::move(nodes)), stop_(catch_stop_signals()) {
  const fs::path cluster = folder_of(nodes_.front()).parent_path();
  if (fs::create_directories(cluster)) own_.of_cluster = cluster;
  for (dataplane::NodeSettings& node : nodes_) {
    // Another command may have made it since it was looked for, such as while recover asked.
    create_new_folder(folder_of(node));
    own_.of_nodes.push_back(folder_of(node));
    create_new_folder(node.data_folder);
    keep_inside(node, node.log_folder, "log");
    keep_inside(node, node.pages_folder, "pages");
  }
}

// A folder elsewhere is one on the node's host, which need not be this machine.
void Seeding::keep_inside(dataplane::NodeSettings& node, fs::path& folder, const char* file) {
  const fs::path way = absolute(folder).lexically_normal().lexically_relative(
      absolute(folder_of(node)).lexically_normal());
  if (*way.begin() != "..") return;
  moves_.push_back(fmt::format("Before node {} starts, move {} into {} on its host.", node.id.value,
                               for_shell(node.data_folder / file) + (node.shards > 1 ? "*" : ""),
                               for_shell(folder)));
  folder = node.data_folder;
}

void Seeding::begin(const std::vector<protocol::BackupState>& old, uint64_t unix_seconds) {
  const Version version = std::ranges::max(old, {}, &protocol::BackupState::version).version;
  version_ = rescue::fresh_version(version, std::chrono::seconds(unix_seconds),
                                   std::chrono::system_clock::now().time_since_epoch());
  seeder_.emplace(nodes_, old, version_);
}

void Seeding::add(ShardId from, Bytes rows) {
  heed_signals();
  seeder_->add(from, rows);
}

void Seeding::finish() {
  seeder_->finish();
  own_.of_nodes.clear();
  own_.of_cluster.clear();
  print_line("The new cluster {} has {}, all at version {}.", to_hex(nodes_.front().cluster.value),
             counted(rows(), "row"), version_.value);
  for (const std::string& move : moves_) print_line("{}", move);
}

void Seeding::heed_signals() const {
  if (stop_) throw Failure(Exit::kUnavailable, "interrupted; no cluster was made");
}

}  // namespace ikada::cli
