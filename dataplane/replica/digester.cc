#include "dataplane/replica/digester.h"

namespace ikada::dataplane {
namespace {

constexpr size_t kBytesPerTurn = 128 * kKiB;
constexpr Duration kRetryPatience = 30s;

}  // namespace

bool Digester::advance(Instant now) {
  if (parts_.restoring()) return job_.reset(), false;

  if (job_ && !job_->checkpoint && parts_.store.checkpoint().index == job_->digest.index) {
    job_->checkpoint = parts_.store.pin();
    job_->cursor.emplace(parts_.store.tree().reader(), job_->checkpoint->root);
    job_->digest.hash = crc64(job_->checkpoint->state);
  }
  if (const std::optional<uint64_t> nonce = parts_.machine.pending_verify()) {
    if (parts_.machine.request_checkpoint()) {
      job_ = Job{{*nonce, parts_.machine.applied()}};
      retry_expected_until_ = {};
    } else {
      retry_expected_until_ = now + kRetryPatience;
    }
    parts_.machine.clear_verify();
    return true;
  }
  return job_ && job_->checkpoint && hash_some();
}

bool Digester::hash_some() {
  using enum storage::TreeReader::ScanEnd;
  rows_.clear();
  const auto end = job_->cursor->read(rows_, kBytesPerTurn);
  protocol::Digest& digest = job_->digest;
  digest.hash = crc64(rows_, digest.hash);
  const storage::TreeKey first_system_key(protocol::kSystemKeyspace, {});
  for (Bytes rest = rows_; !rest.empty();) {
    if (take_front<protocol::Row>(rest).key < first_system_key.bytes()) ++digest.keys;
  }
  if (end == kExhausted) {
    latest_ = digest;
    job_.reset();
  }
  return end == kStopped;
}

}  // namespace ikada::dataplane
