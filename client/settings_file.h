#pragma once

// Reads client.toml and admin.toml, and the cluster-wide settings that node.toml has too. Every
// function here throws SettingsError.

#include "base/address.h"
#include "base/ids.h"
#include "base/timing.h"
#include "client/toml_table.h"
#include "protocol/link/keys.h"

namespace ikada::client {

TomlTable read_client_file(const std::filesystem::path& path);

ClusterId cluster_in(const TomlTable& table);
link::Key key_in(const TomlTable& table);
size_t mtu_in(const TomlTable& table);
Timing timing_in(const TomlTable& table);

// An address that others can send to.
Address node_address(const Setting& setting);

// The same for a list, in which none may come twice.
std::vector<Address> node_addresses(const std::vector<Setting>& list);

}  // namespace ikada::client
