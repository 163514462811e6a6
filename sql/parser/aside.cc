#include "sql/parser/aside.h"

#include <absl/cleanup/cleanup.h>
#include <pthread.h>

#include <future>

#include "sql/limits.h"

namespace ikada::sql {
namespace {

using Job = std::packaged_task<void()>;

// A fiber can be woken only from its own thread.
constexpr Duration kPollInterval = 250us;

// The stack of a std::thread is only as large as the process's limits make it.
pthread_t start_thread(Job& job) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const auto body = [](void* given) -> void* { return (*static_cast<Job*>(given))(), nullptr; };
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, body, &job);
  pthread_attr_destroy(&attributes);
  if (error == 0) return thread;
  throw Error(state::kInsufficientResources,
              "cannot start a thread: " + std::generic_category().message(error));
}

}  // namespace

void run_aside(std::function<void()> work, Pacer& pacer) {
  thread_local bool taken = false;
  while (taken) pacer.pause(Instant::clock::now() + kPollInterval);

  Job job(std::move(work));
  std::future<void> outcome = job.get_future();
  const pthread_t thread = start_thread(job);
  taken = true;
  const absl::Cleanup finish = [&] {
    pthread_join(thread, nullptr);
    taken = false;
  };
  while (outcome.wait_for(0s) != std::future_status::ready)
    pacer.wait(Instant::clock::now() + kPollInterval);
  outcome.get();
}

}  // namespace ikada::sql
