#pragma once

// Runs the built programs as a user would.

#include <gmock/gmock.h>

#include <filesystem>
#include <functional>

#include "base/address.h"
#include "base/io/descriptor.h"
#include "base/io/temp_folder.h"
#include "cli/process.h"

namespace ikada::tests {

namespace fs = std::filesystem;
using cli::Command;

// No test waits this long unless it is failing.
constexpr Duration kPatience = 120s;

struct Ended {
  int status;
  std::string output;
  std::string errors;
};

std::ostream& operator<<(std::ostream& out, const Ended& ended);

// A child process whose output is kept.
class Program {
 public:
  explicit Program(const Command& command, const std::string& input = "");

  cli::Process& process() { return process_; }
  std::string output() const;
  std::string errors() const;

  // Waits for it to end by itself.
  Ended finish();

 private:
  Descriptor input_;
  Descriptor output_;
  Descriptor errors_;
  cli::Process process_;
};

Command operator+(Command first, const Command& rest);

// The command that runs one of the built programs, with no IKADA_CONFIG.
Command built(const std::string& program);

Ended run_ikada(const Command& arguments, const std::string& input = "");

std::string read_file(const fs::path& path);
void write_file(const fs::path& path, const std::string& text);
void edit_file(const fs::path& path, const std::string& from, const std::string& to);

// A loopback address that no other test process uses.
Address own_address(uint32_t number);

// Throws if `condition` has not come true after kPatience.
void await(const std::string& what, const std::function<bool()>& condition);

::testing::Matcher<Ended> succeeds();
::testing::Matcher<Ended> prints(const testing::Matcher<const std::string&>& output);
::testing::Matcher<Ended> exits(int status, const std::string& part_of_errors);

}  // namespace ikada::tests
