#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/unordered_set.hpp>

#include "storage/page.h"

namespace ikada::storage {

class BufferPool;

using Unchecked = boost::intrusive::link_mode<boost::intrusive::normal_link>;

// One page's worth of the buffer pool.
struct alignas(64) Frame : boost::intrusive::list_base_hook<Unchecked>,
                           boost::intrusive::unordered_set_base_hook<Unchecked> {
  enum class State : uint8_t { kFree, kLoading, kDamaged, kClean, kDirty, kWriting };

  const BufferPool* owner = nullptr;
  PageRef ref;
  char* page = nullptr;
  State state = State::kFree;
  bool referenced = false;
  bool retired = false;  // the tree has let go of it, but its read or write must still finish
};

static_assert(sizeof(Frame) == 64);

using FrameList = boost::intrusive::list<Frame>;

}  // namespace ikada::storage
