#include "cli/exit.h"

#include <cstdio>

#include "cli/text.h"

namespace ikada::cli {

Exit exit_for(Status status) {
  switch (status) {
    case Status::kOk:
      return Exit::kDone;
    case Status::kNotFound:
    case Status::kConflict:
      return Exit::kNo;
    case Status::kRefused:
      return Exit::kRefused;
    case Status::kUnavailable:
      return Exit::kUnavailable;
    case Status::kUnknown:
      break;
  }
  return Exit::kUnknown;
}

Result succeeded(Result result) {
  if (!result.ok()) throw Failure(exit_for(result.status), std::string(result.reason));
  return result;
}

int run_program(const char* name, const std::function<void()>& work) {
  const auto report = [&](Exit status, const std::exception& error) {
    std::fflush(stdout);
    notice("{}: {}", name, error.what());
    return static_cast<int>(status);
  };
  try {
    work();
    flush_output();
    return static_cast<int>(Exit::kDone);
  } catch (const Failure& failure) {
    return report(failure.status(), failure);
  } catch (const std::runtime_error& error) {  // about settings or files
    return report(Exit::kRefused, error);
  }
}

}  // namespace ikada::cli
