#pragma once

#include <ikada/client.h>

#include <functional>
#include <stdexcept>
#include <string>

namespace ikada::cli {

// The exit statuses that scripts rely on.
enum class Exit {
  kDone = 0,
  kNo = 1,       // no such key, a guard was false, the replicas differ, or doctor found a problem
  kRefused = 2,  // bad usage or bad input
  kUnavailable = 3,  // it did not happen
  kUnknown = 4,      // it may have happened
};

// Ends a command. Only run_program() catches it.
class Failure : public std::runtime_error {
 public:
  Failure(Exit status, const std::string& message) : std::runtime_error(message), status_(status) {}

  Exit status() const { return status_; }

 private:
  Exit status_;
};

[[noreturn]] inline void refuse(const std::string& why) { throw Failure(Exit::kRefused, why); }

Exit exit_for(Status status);

// Throws the Failure that matches an operation's outcome, unless it happened.
Result succeeded(Result result);

// The body of main(): runs `work`, reports on standard error what it throws, and returns the
// status.
int run_program(const char* name, const std::function<void()>& work);

}  // namespace ikada::cli
