#include "cli/doctor/examination.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/io/descriptor.h"
#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/json.h"
#include "cli/text.h"

namespace ikada::cli {
namespace doctor {
namespace {

// A node that starts in this very moment waits for the lock.
bool is_running(const dataplane::NodeSettings& node) {
  const Descriptor log(open((node.log_folder / "log").c_str(), O_RDONLY | O_CLOEXEC));
  return log.valid() && flock(log.get(), LOCK_SH | LOCK_NB) != 0;
}

void print_findings(const std::vector<Finding>& findings) {
  std::vector<std::vector<std::string>> rows;
  for (const Finding& finding : findings) {
    rows.push_back({std::string(name_of(finding.verdict)), finding.subject, escaped(finding.fact)});
    if (!finding.remedy.empty()) rows.push_back({"", "", "-> " + finding.remedy});
  }
  print_table(rows);
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"ok", "advice", "problem"};
  return kNames[static_cast<size_t>(verdict)];
}

User User::owner_of(const std::filesystem::path& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) {
    refuse(fmt::format("cannot examine {}: {}", path.string(), errno_text(errno)));
  }
  const passwd* entry = getpwuid(facts.st_uid);
  if (entry == nullptr) return {std::to_string(facts.st_uid), facts.st_uid, {facts.st_gid}};
  User user{entry->pw_name, entry->pw_uid, std::vector<gid_t>(NGROUPS_MAX)};
  int count = NGROUPS_MAX;
  getgrouplist(user.name.c_str(), entry->pw_gid, user.groups.data(), &count);
  user.groups.resize(count);
  return user;
}

bool User::may_write(const std::filesystem::path& path) const {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0) return false;
  if (id == 0) return true;
  if (facts.st_uid == id) return (facts.st_mode & S_IWUSR) != 0;
  return (facts.st_mode & (std::ranges::contains(groups, facts.st_gid) ? S_IWGRP : S_IWOTH)) != 0;
}

std::vector<Finding> examine(const dataplane::NodeSettings& node, const Machine& machine) {
  Examination exam{node, machine, User::owner_of(node.data_folder), is_running(node)};
  exam.ok("node", fmt::format("node {} is {}; checked for the user {}, who owns its data",
                              node.id.value, exam.running ? "running" : "stopped", exam.user.name));
  check_host(exam);
  check_network(exam);
  check_disks(exam);
  return std::move(exam.findings);
}

}  // namespace doctor

void run_doctor(const std::filesystem::path& folder, bool json) {
  using namespace doctor;
  const std::vector<Finding> findings = examine(read_node(folder), Machine::this_one());
  json ? print_findings_json(findings) : print_findings(findings);
  const size_t problems = std::ranges::count(findings, Verdict::kProblem, &Finding::verdict);
  if (problems > 0) throw Failure(Exit::kNo, "found " + counted(problems, "problem"));
}

}  // namespace ikada::cli
