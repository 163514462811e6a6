#pragma once

#include <list>

#include "tests/faults/deck.h"
#include "tests/faults/story.h"
#include "tests/faults/testbed.h"

namespace ikada::faults {

// The schedule of faults. The seed decides which comes when, where and for how long. Each is undone
// after a while, and they overlap.
class Nemesis {
 public:
  Nemesis(Testbed& testbed, Story& story, uint64_t seed)
      : testbed_(testbed), story_(story), random_(seed) {}

  // Strikes for `span`, calling `meanwhile` often, and then undoes all that still lasts.
  void rage(Duration span, const std::function<void()>& meanwhile);

 private:
  using Undo = std::function<void()>;
  using Edit = std::function<void(size_t from, size_t to, Path&)>;

  struct Fault {
    const char* name;
    Undo (Nemesis::*strike)(size_t host);
  };

  Undo kill(size_t host);
  Undo kill_all(size_t host);
  Undo restart(size_t host);
  Undo pause(size_t host);
  Undo isolate(size_t host);
  Undo cut_one_way(size_t host);
  Undo cut_one_pair(size_t host);
  Undo lose(size_t host);
  Undo delay(size_t host);
  Undo drop_large(size_t host);
  Undo flip_pages(size_t host);
  Undo flip_log(size_t host);
  Undo fill_disk(size_t host);

  Undo edit_paths(Edit edit);
  void apply_edits();
  Host& host_to_damage(size_t host);

  Testbed& testbed_;
  Story& story_;
  Random random_;
  std::vector<size_t> targets_;  // a node that joins meanwhile may not start on a full disk
  std::list<Edit> edits_;
  Deck<Fault> faults_{{"kill -9", &Nemesis::kill},
                      {"kill -9", &Nemesis::kill},
                      {"kill -9 of all", &Nemesis::kill_all},
                      {"SIGTERM", &Nemesis::restart},
                      {"SIGSTOP", &Nemesis::pause},
                      {"partition", &Nemesis::isolate},
                      {"one-way partition", &Nemesis::cut_one_way},
                      {"partial partition", &Nemesis::cut_one_pair},
                      {"loss and corruption", &Nemesis::lose},
                      {"delay and duplication", &Nemesis::delay},
                      {"large datagrams dropped", &Nemesis::drop_large},
                      {"bit flips in pages", &Nemesis::flip_pages},
                      {"bit flips in logs", &Nemesis::flip_log},
                      {"full disk", &Nemesis::fill_disk}};
};

}  // namespace ikada::faults
