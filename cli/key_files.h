#pragma once

// keys.toml, which holds every valid key. A cluster's folder has one, and each node's has a copy.

#include <ikada/settings.h>

#include "cli/new_file.h"
#include "protocol/link/keys.h"

namespace ikada::cli {

constexpr size_t kMaxKeysPerRole = 2;

NewFile keys_file_in(const std::filesystem::path& folder, const link::Keyring& keys);

// The result has one or two keys of each role. Both throw SettingsError.
link::Keyring read_keys(const std::filesystem::path& folder);

// Those in the folder of `settings_file`, which must be of the same cluster as its `settings`.
link::Keyring keys_beside(const std::filesystem::path& settings_file,
                          const ClientSettings& settings);

// The key of settings that have been read from a file.
inline link::Key key_of(const ClientSettings& settings) {
  return link::Key::parse(settings.key).value();
}

}  // namespace ikada::cli
