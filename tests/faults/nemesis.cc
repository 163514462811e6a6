#include "tests/faults/nemesis.h"

namespace ikada::faults {

void Nemesis::rage(Duration span, const std::function<void()>& meanwhile) {
  targets_ = testbed_.occupied();
  const Instant began = Instant::clock::now();
  std::multimap<Duration, Undo> lasting;
  const auto wait_until = [&](Duration at) {
    for (; Instant::clock::now() < began + at; std::this_thread::sleep_for(5ms)) meanwhile();
  };
  const auto advance_to = [&](Duration at) {
    for (; !lasting.empty() && lasting.begin()->first <= at; lasting.erase(lasting.begin())) {
      wait_until(lasting.begin()->first);
      lasting.begin()->second();
    }
    wait_until(at);
  };

  for (Duration at{}; (at += random_.between(100ms, 1200ms)) < span;) {
    advance_to(at);
    const Fault fault = faults_.deal(random_);
    const size_t host = targets_[random_.below(targets_.size())];
    const Duration lasts = random_.between(50ms, random_.chance(0.8) ? 800ms : span);
    story_.tell(fault.name, fmt::format("host {}, for {} ms", host + 1, lasts / 1ms));
    lasting.emplace(std::min(at + lasts, span), (this->*fault.strike)(host));
  }
  advance_to(span);
}

Nemesis::Undo Nemesis::kill(size_t host) {
  testbed_.hosts[host].kill();
  return [this, host] { testbed_.hosts[host].start(); };
}

Nemesis::Undo Nemesis::kill_all(size_t /*host*/) {
  for (Host& host : testbed_.hosts) host.pause();  // so that they all end at one moment
  for (Host& host : testbed_.hosts) host.kill();
  return [this] { testbed_.revive(); };
}

Nemesis::Undo Nemesis::restart(size_t host) {
  testbed_.hosts[host].shut_down();
  return [this, host] { testbed_.hosts[host].start(); };
}

Nemesis::Undo Nemesis::pause(size_t host) {
  testbed_.hosts[host].pause();
  return [this, host] { testbed_.hosts[host].resume(); };
}

// The clients still reach it, so a deposed leader gets the chance to answer them.
Nemesis::Undo Nemesis::isolate(size_t host) {
  return edit_paths([host](size_t from, size_t to, Path& path) {
    const bool of_clients = from == Testbed::kClientsPort || to == Testbed::kClientsPort;
    if ((from == host || to == host) && !of_clients) path.loss = 1;
  });
}

Nemesis::Undo Nemesis::cut_one_way(size_t host) {
  return edit_paths([host, mute = random_.chance(0.5)](size_t from, size_t to, Path& path) {
    if ((mute ? from : to) == host) path.loss = 1;
  });
}

Nemesis::Undo Nemesis::cut_one_pair(size_t host) {
  const size_t other = (host + random_.between(1, Switch::kPorts - 1)) % Switch::kPorts;
  return edit_paths([host, other](size_t from, size_t to, Path& path) {
    if (std::minmax(from, to) == std::minmax(host, other)) path.loss = 1;
  });
}

Nemesis::Undo Nemesis::lose(size_t /*host*/) {
  const double share = static_cast<double>(random_.between(1, 30)) / 100;
  return edit_paths([share](size_t /*from*/, size_t /*to*/, Path& path) {
    path.loss = std::max(path.loss, share);
    path.corruption = share / 4;
  });
}

Nemesis::Undo Nemesis::delay(size_t host) {
  const bool everywhere = random_.chance(0.5);
  const Duration longest = random_.between(1ms, everywhere ? 40ms : 400ms);
  return edit_paths([=](size_t from, size_t to, Path& path) {
    if (!everywhere && from != host && to != host) return;
    path.max_delay = longest;
    path.duplication = 0.1;
  });
}

Nemesis::Undo Nemesis::drop_large(size_t host) {
  return edit_paths([host, bytes = random_.between(300, 1400)](size_t from, size_t to, Path& path) {
    if (from == host || to == host) path.max_frame_bytes = bytes;
  });
}

// Damage may lie unseen for long, and only a minority may have any.
Host& Nemesis::host_to_damage(size_t host) {
  const auto damaged = std::ranges::find_if(testbed_.hosts, &Host::is_damaged);
  return damaged != testbed_.hosts.end() ? *damaged : testbed_.hosts[host];
}

Nemesis::Undo Nemesis::flip_pages(size_t host) {
  host_to_damage(host).flip_bits("pages", random_.next());
  return [] {};
}

// After a clean stop, since damage to the last batches before a crash passes for a torn write.
Nemesis::Undo Nemesis::flip_log(size_t host) {
  Host& victim = host_to_damage(host);
  const uint64_t seed = random_.next();
  if (victim.shut_down()) victim.flip_bits("log", seed);
  return [&victim] { victim.start(); };
}

Nemesis::Undo Nemesis::fill_disk(size_t host) {
  const std::vector<size_t> full = random_.chance(0.5) ? targets_ : std::vector{host};
  for (const size_t each : full) testbed_.hosts[each].fill_disk();
  return [this, full] {
    for (const size_t each : full) testbed_.hosts[each].free_disk();
  };
}

Nemesis::Undo Nemesis::edit_paths(Edit edit) {
  const auto added = edits_.insert(edits_.end(), std::move(edit));
  apply_edits();
  return [this, added] {
    edits_.erase(added);
    apply_edits();
  };
}

void Nemesis::apply_edits() {
  Switch::Paths paths{};
  for (size_t from = 0; from < Switch::kPorts; ++from) {
    for (size_t to = 0; to < Switch::kPorts; ++to) {
      for (const Edit& edit : edits_) edit(from, to, paths[from][to]);
    }
  }
  testbed_.wire.set(paths);
}

}  // namespace ikada::faults
