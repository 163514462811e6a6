#include "sql/wire/loop.h"

#include <sys/epoll.h>

#include <array>
#include <system_error>

#include "sql/limits.h"

namespace ikada::sql::wire {
namespace {

constexpr Duration kTimeSlice = 1ms;
constexpr size_t kEventsPerTurn = 256;

// These stay once they have come, since the kernel reports each only once.
constexpr uint32_t kBroken = EPOLLHUP | EPOLLERR;
constexpr uint32_t kClosed = kBroken | EPOLLRDHUP;

uint32_t event_for(Io io) { return io == Io::kRead ? EPOLLIN : EPOLLOUT; }

timespec to_timespec(Duration patience) {
  const auto ns = std::max(patience, Duration::zero()).count();
  return {ns / std::nano::den, ns % std::nano::den};
}

void add_to(const Descriptor& epoll, int descriptor, uint32_t events, Task* task) {
  epoll_event event{events, {.ptr = task}};
  if (epoll.valid() && epoll_ctl(epoll.get(), EPOLL_CTL_ADD, descriptor, &event) == 0) return;
  throw std::system_error(errno, std::generic_category(), "epoll");
}

}  // namespace

Task::Task(Loop& loop, Body body)
    : loop_(loop),
      coroutine_([this, body = std::move(body)] { run(body); }, kStackBytes),
      events_(EPOLLIN | EPOLLOUT) {}

void Task::run(const Body& body) {
  try {
    body(*this);
  } catch (const Stopped&) {
    return;
  }
}

void Task::wait(Instant deadline) {
  if (loop_.stopped_) throw Stopped();
  if (deadline == kNever) {
    coroutine_.suspend();
  } else {
    const auto timer = loop_.timers_.emplace(deadline, this);
    coroutine_.suspend();
    loop_.timers_.erase(timer);
  }
  if (loop_.stopped_) throw Stopped();
}

void Task::wake() {
  if (!std::exchange(queued_, true)) loop_.ready_.push_back(this);
}

void Task::sleep_until(Instant deadline) {
  while (Instant::clock::now() < deadline) wait(deadline);
}

void Task::share() {
  if (Instant::clock::now() >= loop_.slice_ends_) wait(loop_.slice_ends_);
}

void Task::watch(int descriptor) {
  add_to(loop_.epoll_, descriptor, EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, this);
}

void Task::exhausted(Io io) { events_ &= ~event_for(io); }

bool Task::await(Io io, Instant deadline) {
  const uint32_t wanted = event_for(io) | (io == Io::kRead ? kClosed : kBroken);
  while ((events_ & wanted) == 0) {
    if (deadline != kNever && Instant::clock::now() >= deadline) return false;
    awaited_ = wanted;
    wait(deadline);
    awaited_ = 0;
  }
  return true;
}

bool Task::peer_has_closed() const { return (events_ & kClosed) != 0; }

void Task::notify(uint32_t events) {
  events_ |= events;
  if ((events & awaited_) != 0) wake();
}

Loop::Loop(Client& client) : client_(client), epoll_(epoll_create1(EPOLL_CLOEXEC)) {
  add_to(epoll_, client.descriptor(), EPOLLIN, nullptr);
}

void Loop::spawn(Task::Body body) {
  const auto task = tasks_.emplace(tasks_.end(), *this, std::move(body));
  task->place_ = task;
  task->wake();
}

void Loop::run() {
  for (run_ready_tasks(); !stopped_; run_ready_tasks()) {
    client_.flush();
    gather_events();
  }
  while (!tasks_.empty()) {
    tasks_.front().wake();
    run_ready_tasks();
  }
}

void Loop::run_ready_tasks() {
  running_.clear();
  running_.swap(ready_);
  for (Task* task : running_) {
    task->queued_ = false;
    slice_ends_ = Instant::clock::now() + kTimeSlice;
    task->coroutine_.resume();
    if (!task->coroutine_.ended()) continue;
    if (task->queued_) std::erase(ready_, task);
    tasks_.erase(task->place_);
  }
}

void Loop::gather_events() {
  const Instant store_due = client_.deadline();
  const Instant due = std::min(store_due, timers_.empty() ? kNever : timers_.begin()->first);
  const timespec patience = to_timespec(ready_.empty() ? due - Instant::clock::now() : 0ns);
  std::array<epoll_event, kEventsPerTurn> events;
  const int count = epoll_pwait2(epoll_.get(), events.data(), events.size(), &patience, nullptr);

  const Instant now = Instant::clock::now();
  bool store_has_news = now >= store_due;
  for (const epoll_event& event : std::span(events).first(std::max(count, 0))) {
    if (event.data.ptr == nullptr) {
      store_has_news = true;
    } else {
      static_cast<Task*>(event.data.ptr)->notify(event.events);
    }
  }
  if (store_has_news) client_.poll();
  for (const auto& [deadline, task] : timers_) {
    if (deadline > now) break;
    task->wake();
  }
}

}  // namespace ikada::sql::wire
