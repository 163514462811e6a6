#pragma once

#include <fmt/core.h>

#include "cli/doctor/machine.h"
#include "dataplane/node.h"

namespace ikada::cli::doctor {

enum class Verdict : uint8_t {
  kOk,
  kAdvice,   // the node works, but could be faster or safer
  kProblem,  // the node cannot start, cannot be reached, or could lose data
};

std::string_view name_of(Verdict verdict);

struct Finding {
  Verdict verdict;
  std::string subject;
  std::string fact;
  std::string remedy;  // empty if all is well
};

// Whom the node will run as.
struct User {
  static User owner_of(const std::filesystem::path& path);

  bool may_write(const std::filesystem::path& path) const;

  std::string name;
  uid_t id;
  std::vector<gid_t> groups;
};

// One node on one machine, and what the checks have found so far.
struct Examination {
  void ok(std::string subject, std::string fact) {
    findings.push_back({Verdict::kOk, std::move(subject), std::move(fact)});
  }
  void advise(std::string subject, std::string fact, std::string remedy) {
    findings.push_back({Verdict::kAdvice, std::move(subject), std::move(fact), std::move(remedy)});
  }
  void problem(std::string subject, std::string fact, std::string remedy) {
    findings.push_back({Verdict::kProblem, std::move(subject), std::move(fact), std::move(remedy)});
  }

  bool has_run() const { return exists(node.data_folder / "started"); }

  const dataplane::NodeSettings& node;
  const Machine& machine;
  User user;
  bool running;  // and so holding its huge pages and its disk space already
  std::vector<Finding> findings;
};

void check_host(Examination& exam);     // kernel, memory and core
void check_network(Examination& exam);  // the socket, or DPDK's devices and huge pages
void check_disks(Examination& exam);

// Runs every check. The node is taken to run as the owner of its data folder.
std::vector<Finding> examine(const dataplane::NodeSettings& node, const Machine& machine);

}  // namespace ikada::cli::doctor
