// The settings that a command runs with, and those that `client-config` hands on.

#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/key_files.h"
#include "cli/text.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

link::Key key_for(Authority role, const ClientOptions& options, const ClientSettings& settings) {
  link::Key own = key_of(settings);
  if (own.role() == role) return own;
  if (own.role() == Authority::kReadOnly) refuse("the key in these settings is read-only");
  return *key_in_use(keys_beside(options.config, settings), role);
}

}  // namespace

ClientSettings ClientOptions::settings() const {
  if (config.empty()) {
    refuse(
        "name the cluster's client.toml with --config or IKADA_CONFIG; `ikada dev DIR` starts a "
        "cluster and prints the line to paste");
  }
  ClientSettings settings = ClientSettings::from_file(config);
  settings.timeout = timeout.value_or(settings.timeout);
  return settings;
}

ClientSettings ClientOptions::admin_settings() const {
  ClientSettings admin = settings();
  if (const Authority role = key_of(admin).role(); role != Authority::kAdmin) {
    refuse(fmt::format("this command needs the admin key, and {} has a {} key; use admin.toml",
                       config, link::name_of(role)));
  }
  return admin;
}

void client_config(const ClientOptions& options, bool read_only) {
  const ClientSettings settings = options.settings();
  const link::Key key =
      key_for(read_only ? Authority::kReadOnly : Authority::kReadWrite, options, settings);
  const std::vector<Address> nodes = Cluster(settings).survey_all_with_any_leader().addresses();
  write_output(
      client_text({settings.cluster}, key, nodes, client::read_client_file(options.config)));
}

}  // namespace ikada::cli
