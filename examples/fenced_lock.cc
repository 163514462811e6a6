// A lock with a fencing number. The number is the version of the write that took the lock, so each
// holder's is higher than all before. Writes are guarded on it, so a holder that stalled and lost
// the lock can do no harm when it wakes.
//
//   fenced_lock CLIENT.TOML

#include <ikada/client.h>

#include <iostream>

namespace {

constexpr std::string_view kLock = "lock/report";

// Whether the guards held. Any other failure throws.
bool held(const ikada::Result& result) {
  if (result.ok() || result.status == ikada::Status::kConflict) return result.ok();
  throw std::runtime_error(std::string(result.reason));
}

// Takes the lock if it is free or, given its fence, from a holder that is presumed dead. Returns
// the new fence, or 0.
uint64_t acquire(ikada::Client& client, const std::string& owner, uint64_t dead_fence = 0) {
  const ikada::Result result =
      client.commit(ikada::Txn().if_version(kLock, dead_fence).put(kLock, owner));
  std::cout << owner + (held(result) ? " has the lock\n" : " must wait\n");
  return result.ok() ? result.version : 0;
}

void write_and_release(ikada::Client& client, const std::string& owner, uint64_t fence) {
  const ikada::Result result =
      client.commit(ikada::Txn().if_version(kLock, fence).put("report", "by " + owner).del(kLock));
  std::cout << owner + (held(result) ? " wrote the report\n" : " was fenced off\n");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: fenced_lock CLIENT.TOML");
  ikada::Client client(ikada::ClientSettings::from_file(argv[1]));

  const uint64_t ann = acquire(client, "ann");
  if (ann == 0) return 1;
  acquire(client, "bob");

  // Ann stalls, so Bob takes over. Then Ann wakes, believing that she still has the lock.
  const uint64_t bob = acquire(client, "bob", ann);
  if (bob == 0) return 1;
  write_and_release(client, "ann", ann);
  write_and_release(client, "bob", bob);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
