#pragma once

#include "client/moves.h"
#include "client/shards.h"

namespace ikada::client {

// One fence on several shards. While it stands no write begins there, so once the transactions that
// were already prepared have finished, the shards show one moment. The cluster ends a fence after
// about a second, so what was pinned behind it counts only if its release finds it unbroken.
//
// raise() and release() each ask on the errand's behalf; await its answers() next.
class Fences {
 public:
  // The fence's bytes must stay in place, and its id must be new.
  Fences(Shards& shards, const std::vector<ShardId>& on, const protocol::Fence& fence)
      : shards_(shards), fence_(fence) {
    for (const ShardId shard : on) posts_.push_back({shard});
  }

  void raise(Errand& errand) {
    for (Post& post : posts_) ask(errand, shards_[post.shard].fences(), fence_, post.raised);
  }

  // Also after a raise() that failed.
  void release(Errand& errand) {
    for (Post& post : posts_) {
      ask(errand, shards_[post.shard].fences(), protocol::Release{fence_.id}, post.released);
    }
  }

  bool raised() const {
    return std::ranges::all_of(posts_, [](const Post& post) { return hold_in(post.raised) != 0; });
  }

  bool held_throughout() const {
    return raised() && std::ranges::all_of(posts_, [](const Post& post) {
             return hold_in(post.released) == hold_in(post.raised);
           });
  }

 private:
  struct Post {
    ShardId shard;
    Result raised;
    Result released;
  };

  static uint64_t hold_in(const Result& reply) {
    return answer_in<protocol::Held>(reply).value_or(protocol::Held{}).hold;
  }

  Shards& shards_;
  protocol::Fence fence_;
  std::vector<Post> posts_;
};

}  // namespace ikada::client
