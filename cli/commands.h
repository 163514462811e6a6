#pragma once

// The commands of the `ikada` program. One that returns has succeeded; the others throw a Failure
// or a SettingsError. docs/cli.md describes each.

#include <ikada/client.h>

#include <filesystem>
#include <optional>

#include "cli/heritage.h"
#include "cli/node_options.h"

namespace ikada::cli {

// The options of every command that talks to a cluster.
struct ClientOptions {
  std::string config;
  bool json = false;
  std::optional<Duration> timeout;
  ReadOptions read;

  ClientSettings settings() const;
  ClientSettings admin_settings() const;  // refuses any key but an admin's

  // When to give up on what takes as long as the data is large, or waits for a person.
  Instant patient_deadline() const { return timeout ? Instant::clock::now() + *timeout : kNever; }
};

struct NewCluster {
  static constexpr size_t kDefaultNodes = 3;
  static constexpr uint16_t kDefaultPort = 7400;

  std::filesystem::path folder;
  std::vector<std::string> addresses;  // or else `nodes` of them on this machine, at `port`
  std::optional<size_t> nodes;
  std::optional<uint16_t> port;
  bool virtual_network = false;
  bool memif = false;  // as well as the virtual network
  std::optional<size_t> shards;
  std::optional<size_t> replicas;
  NodeFlags flags;
  Heritage heritage;
};

struct NewMember {
  std::string address;           // empty for that of the member that it replaces
  std::filesystem::path folder;  // empty for a folder beside the settings file
  NodeId replaces;
  bool learner = false;
  NodeFlags flags;
};

void init(const NewCluster& cluster);
void serve(const std::filesystem::path& folder);
void dev(const NewCluster& cluster);
void run_doctor(const std::filesystem::path& folder, bool json);

void status(const ClientOptions& options);
void verify(const ClientOptions& options);

void list_members(const ClientOptions& options);
void add_member(const ClientOptions& options, const NewMember& member);
void remove_member(const ClientOptions& options, NodeId node);
void move_member(const ClientOptions& options, NodeId node, const std::string& address);
void transfer_leadership(const ClientOptions& options, NodeId node, std::optional<size_t> only);

void list_shards(const ClientOptions& options, const std::optional<std::string>& key);
void move_shard(const ClientOptions& options, size_t number, NodeId from, NodeId to);
void rebalance(const ClientOptions& options, std::optional<size_t> replicas, bool dry_run);

void client_config(const ClientOptions& options, bool read_only);

// The three steps that rotate one role's key, each on a cluster's folder.
void add_key(const std::filesystem::path& folder, const std::string& role);
void switch_key(const std::filesystem::path& folder, const std::string& role);
void withdraw_key(const std::filesystem::path& folder, const std::string& role);

// Writes a new cluster's files, for `init` and `dev`, and returns its founders.
std::vector<Address> found_cluster(const NewCluster& cluster);

}  // namespace ikada::cli
