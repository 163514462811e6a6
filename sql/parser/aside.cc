#include "sql/parser/aside.h"

#include <absl/cleanup/cleanup.h>
#include <pthread.h>

#include <condition_variable>
#include <future>
#include <optional>

#include "sql/limits.h"

namespace ikada::sql {
namespace {

using Job = std::packaged_task<void()>;

// A fiber can be woken only from its own thread.
constexpr Duration kPollInterval = 250us;
constexpr Duration kQueueInterval = 2ms;

// It lasts, since libpg_query uses up one of the process's 1,024 pthread keys for each thread that
// calls it. It is no std::thread, whose stack is only as large as the process's limits make it.
class Helper {
 public:
  Helper() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    const int error = pthread_create(&thread_, &attributes, serve, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category(), "pthread_create");
    pthread_setname_np(thread_, "sql-parser");
  }

  ~Helper() {
    hand_over({});
    pthread_join(thread_, nullptr);
  }

  // Once the last has been done. An empty one ends the thread.
  void hand_over(Job job) {
    const std::lock_guard lock(mutex_);
    next_ = std::move(job);
    has_next_.notify_one();
  }

  bool taken = false;  // by a fiber; the helper itself never looks

 private:
  static void* serve(void* self) {
    for (Job job; (job = static_cast<Helper*>(self)->await_job()).valid();) job();
    return nullptr;
  }

  Job await_job() {
    std::unique_lock lock(mutex_);
    has_next_.wait(lock, [this] { return next_.has_value(); });
    return *std::exchange(next_, std::nullopt);
  }

  std::mutex mutex_;
  std::condition_variable has_next_;
  std::optional<Job> next_;
  pthread_t thread_{};
};

}  // namespace

void run_aside(std::function<void()> work, Pacer& pacer) {
  thread_local Helper helper;
  while (helper.taken) pacer.pause(Instant::clock::now() + kQueueInterval);

  Job job(std::move(work));
  const std::shared_future<void> outcome = job.get_future();
  helper.hand_over(std::move(job));
  helper.taken = true;
  const absl::Cleanup finish = [&] {
    outcome.wait();  // if the fiber is being unwound
    helper.taken = false;
  };
  while (outcome.wait_for(0s) != std::future_status::ready)
    pacer.wait(Instant::clock::now() + kPollInterval);
  outcome.get();
}

}  // namespace ikada::sql
