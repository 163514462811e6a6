#pragma once

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <functional>

namespace ikada::dpdk {

// The child ends with its parent, and its status says whether `test` failed.
inline pid_t start_child(const std::function<void()>& test) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // An exception that escaped would have the child go on to run the remaining tests.
    EXPECT_NO_THROW(test());
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  return child;
}

// DPDK starts only once in a process, so each test that starts it runs in a child.
inline void in_own_process(const std::function<void()>& test) {
  const pid_t child = start_child(test);
  ASSERT_GE(child, 0);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0) << "the test failed in its child process";
}

}  // namespace ikada::dpdk
