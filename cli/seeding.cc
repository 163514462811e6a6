#include "cli/seeding.h"

#include <ctime>

#include "cli/exit.h"
#include "cli/process.h"
#include "cli/text.h"
#include "rescue/fresh_version.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const dataplane::NodeSettings& node) { return node.data_folder.parent_path(); }

}  // namespace

Seeding::Seeding(std::vector<dataplane::NodeSettings> nodes)
    : nodes_(std::move(nodes)), stop_(catch_stop_signals()) {
  for (dataplane::NodeSettings& node : nodes_) {
    folders_.push_back(folder_of(node));
    keep_inside(node, node.log_folder, "log");
    keep_inside(node, node.pages_folder, "pages");
  }
  made_cluster_folder_ = fs::create_directories(folders_.front().parent_path());
  for (const dataplane::NodeSettings& node : nodes_) fs::create_directories(node.data_folder);
}

Seeding::~Seeding() {
  if (finished_) return;
  seeder_.reset();
  std::error_code ignored;
  for (const fs::path& folder : folders_) fs::remove_all(folder, ignored);
  if (made_cluster_folder_) fs::remove(folders_.front().parent_path(), ignored);
}

// A folder elsewhere is one on the node's host, which need not be this machine.
void Seeding::keep_inside(dataplane::NodeSettings& node, fs::path& folder, const char* file) {
  const fs::path way = absolute(folder).lexically_normal().lexically_relative(
      absolute(folder_of(node)).lexically_normal());
  if (*way.begin() != "..") return;
  moves_.push_back(fmt::format("Before node {} starts, move {} into {} on its host.", node.id.value,
                               for_shell(node.data_folder / file), for_shell(folder)));
  folder = node.data_folder;
}

void Seeding::begin(Version version, uint64_t ticks, uint64_t unix_seconds) {
  const auto now = static_cast<uint64_t>(std::time(nullptr));
  version_ = rescue::fresh_version(version, std::max(now, unix_seconds));
  seeder_.emplace(nodes_, version_, ticks);
}

void Seeding::add(Bytes rows) {
  heed_signals();
  seeder_->add(rows);
}

void Seeding::finish() {
  seeder_->finish();
  finished_ = true;
  print_line("The new cluster {} has {}, all at version {}.", to_hex(nodes_.front().cluster.value),
             counted(rows(), "row"), version_.value);
  for (const std::string& move : moves_) print_line("{}", move);
}

void Seeding::heed_signals() const {
  if (stop_) throw Failure(Exit::kUnavailable, "interrupted; no cluster was made");
}

}  // namespace ikada::cli
