#include "cli/key_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "client/toml_table.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

fs::path keys_path(const fs::path& folder) { return folder / "keys.toml"; }

}  // namespace

NewFile keys_file_in(const fs::path& folder, const link::Keyring& keys) {
  std::string text =
      "# Every key that the nodes accept. Keep it secret, and change it with `ikada key`.\n"
      "# Of a role's keys the first is in use. A running node notices a change by itself.\n"
      "keys = [\n";
  for (const link::Key& key : keys) text += fmt::format("  \"{}\",\n", key.text());
  return {keys_path(folder), text + "]\n", NewFile::kOwnerOnly};
}

link::Keyring read_keys(const fs::path& folder) {
  constexpr auto kKnown = std::to_array<std::string_view>({"keys"});
  const auto table = client::TomlTable::read(keys_path(folder), kKnown);
  const client::Setting& listed = table.require("keys");
  link::Keyring keys;
  for (const client::Setting& setting : listed.list()) {
    const link::Key key = setting.parsed(link::Key::parse);
    const auto same = [&](const link::Key& other) {
      return other.secret().view() == key.secret().view();
    };
    if (std::ranges::any_of(keys, same)) setting.reject("has the same digits as an earlier key");
    keys.push_back(key);
  }
  for (const Authority role : link::kRoles) {
    const size_t count = std::ranges::count(keys, role, &link::Key::role);
    if (count == 0 || count > kMaxKeysPerRole) {
      listed.reject(fmt::format("must have one or two {} keys", link::name_of(role)));
    }
  }
  return keys;
}

link::Keyring keys_beside(const fs::path& settings_file, const ClientSettings& settings) {
  const fs::path folder = settings_file.parent_path();
  const std::string advice = "; use the admin.toml in the folder that `ikada init` wrote";
  if (!fs::exists(keys_path(folder))) {
    throw SettingsError("there is no keys.toml beside " + settings_file.string() + advice);
  }
  link::Keyring keys = read_keys(folder);
  if (find_key(keys, key_of(settings).id()) == nullptr) {
    throw SettingsError(keys_path(folder).string() + " lacks the key of these settings" + advice);
  }
  return keys;
}

}  // namespace ikada::cli
