#pragma once

#include "base/random.h"
#include "cli/virtual_network.h"
#include "tests/cli/program.h"

namespace ikada::faults {

namespace fs = std::filesystem;
using tests::Command;
using tests::operator+;

// Runs a program to its end, and returns its output. Throws if it fails.
std::string run(const Command& command);

// One machine: a network namespace, a small filesystem of its own, and at most one node. The verbs
// do nothing where they make no sense, so faults may overlap. Only the main thread uses it.
class Host {
 public:
  Host(const cli::NetworkNamespace& network, Address at, const fs::path& disk);
  Host(const Host&) = delete;
  ~Host();

  fs::path folder() const { return disk_ / "node"; }
  bool has_node() const { return has_node_; }
  bool is_damaged() const { return damaged_ || being_replaced; }

  // Once folder() has been written.
  void adopt_node();

  // Kills the node and removes its folder.
  void wipe();

  void start();
  void kill();
  // Returns whether the node has now stopped cleanly.
  bool shut_down();
  void pause();
  void resume();

  void fill_disk();
  void free_disk();

  // In files whose names begin with `kind`.
  void flip_bits(std::string_view kind, uint64_t seed);

  // Throws a Violation if the node has ended by itself without good reason.
  void check();

  // What its nodes have logged since the last call.
  std::string take_log();

  const Address address;
  bool being_replaced = false;  // its old node is still a member, and has lost everything

 private:
  void ended(int status);

  const cli::NetworkNamespace& network_;
  fs::path disk_;
  fs::path log_path_;
  Descriptor log_;
  std::optional<cli::Process> node_;
  bool has_node_ = false;
  bool damaged_ = false;
};

}  // namespace ikada::faults
