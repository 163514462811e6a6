#include "tests/cli/program.h"

#include <sys/mman.h>

#include <fstream>
#include <sstream>
#include <thread>

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::Field;

fs::path path_of(const Descriptor& file) { return "/proc/self/fd/" + std::to_string(file.get()); }

Descriptor file_in_memory(const std::string& text = "") {
  Descriptor file(memfd_create("stream", MFD_CLOEXEC));
  write_file(path_of(file), text);
  return file;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const Ended& ended) {
  constexpr size_t kShown = 4000;
  return out << "status " << ended.status << "\noutput: " << ended.output.substr(0, kShown)
             << "\nerrors: " << ended.errors.substr(0, kShown);
}

Program::Program(const Command& command, const std::string& input)
    : input_(file_in_memory(input)),
      output_(file_in_memory()),
      errors_(file_in_memory()),
      process_(command, {input_.get(), output_.get(), errors_.get()}) {}

std::string Program::output() const { return read_file(path_of(output_)); }
std::string Program::errors() const { return read_file(path_of(errors_)); }

Ended Program::finish() {
  const std::optional<int> status = process_.wait(kPatience);
  if (!status) throw std::runtime_error("a program did not end. It said:\n" + errors());
  return {*status, output(), errors()};
}

Command operator+(Command first, const Command& rest) {
  first.insert(first.end(), rest.begin(), rest.end());
  return first;
}

Command built(const std::string& program) {
  return {"env", "--unset=IKADA_CONFIG", fs::path(IKADA_PROGRAMS) / program};
}

Ended run_ikada(const Command& arguments, const std::string& input) {
  return Program(built("ikada") + arguments, input).finish();
}

std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_file(const fs::path& path, const std::string& text) {
  std::ofstream(path, std::ios::binary) << text;
}

void edit_file(const fs::path& path, const std::string& from, const std::string& to) {
  std::string text = read_file(path);
  write_file(path, text.replace(text.find(from), from.size(), to));
}

Address own_address(uint32_t number) {
  // A process id has at most 22 bits, so this stays inside 127.64.0.0/10.
  constexpr uint32_t kFirstIp = (127U << 24) | (64U << 16);
  constexpr uint32_t kFirstPort = 17'400;
  constexpr uint32_t kPortsApart = 100;  // room for a node's workers
  return {kFirstIp + static_cast<uint32_t>(getpid()),
          static_cast<uint16_t>(kFirstPort + kPortsApart * number)};
}

void await(const std::string& what, const std::function<bool()>& condition) {
  const Instant deadline = Instant::clock::now() + kPatience;
  while (!condition()) {
    if (Instant::clock::now() > deadline) throw std::runtime_error("waited in vain for " + what);
    std::this_thread::sleep_for(10ms);
  }
}

::testing::Matcher<Ended> succeeds() { return Field("status", &Ended::status, 0); }

::testing::Matcher<Ended> prints(const testing::Matcher<const std::string&>& output) {
  return AllOf(succeeds(), Field("output", &Ended::output, output));
}

::testing::Matcher<Ended> exits(int status, const std::string& part_of_errors) {
  return AllOf(Field("status", &Ended::status, status),
               Field("errors", &Ended::errors, testing::HasSubstr(part_of_errors)));
}

}  // namespace ikada::tests
