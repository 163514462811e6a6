#include "rescue/download.h"

#include "base/random.h"

namespace ikada::rescue {
namespace {

using namespace protocol;

constexpr Duration kAskAgainAfter = 100ms;

}  // namespace

Download::Download(const ClientSettings& settings, Address node, bool stale,
                   const std::atomic<bool>& stop)
    : socket_(settings),
      transport_(*socket_.port, socket_.clock, fresh_seed()),
      node_(node),
      patience_(settings.timeout),
      stop_(stop),
      request_{fresh_seed(), 0, stale} {}

// NOLINTNEXTLINE(bugprone-exception-escape): the encoder visits no valueless variant
Download::~Download() { send(CloseBackup{request_.transfer}); }

Expected<BackupState> Download::open() {
  if (Expected<> arrived = await_chunk(); !arrived) return fail(arrived);
  const auto state = kind_ == ChunkKind::kState ? decode<BackupState>(bytes_) : std::nullopt;
  if (!state) return fail("its first chunk is malformed");
  return *state;
}

Expected<Bytes> Download::next_rows() {
  IKADA_ASSERT(!finished());
  return await_chunk().map([&] { return Bytes(bytes_); });
}

Expected<> Download::await_chunk() {
  kind_ = ChunkKind::kNotYet;
  gives_up_at_ = socket_.clock.now() + patience_;
  for (transport_.poll(*this); kind_ == ChunkKind::kNotYet; transport_.poll(*this)) {
    const Instant now = socket_.clock.now();
    if (stop_) break;
    if (!refusal_.empty()) return fail(refusal_);
    if (now >= gives_up_at_) {
      const bool needs_majority = request_.number == 0 && !request_.stale;
      return fail(needs_majority ? "it is down, or cannot reach a majority" : "it does not answer");
    }
    if (now >= next_ask_) ask();
    transport_.flush();
    socket_.wait(std::min({next_ask_, gives_up_at_, transport_.deadline()}));
  }
  if (stop_) return fail("interrupted");
  ++request_.number;
  if (!finished()) ask();
  return {};
}

void Download::ask() {
  send(request_);
  next_ask_ = socket_.clock.now() + kAskAgainAfter;
}

void Download::send(Message message) {
  transport_.send(node_, Envelope{{}, std::move(message)});
  transport_.flush();
}

bool Download::receive(Address /*from*/, Authority /*sender*/, Bytes message, Instant now) {
  const auto envelope = decode<Envelope>(message);
  if (!envelope) return false;
  if (const auto* chunk = std::get_if<Chunk>(&envelope->message)) take(*chunk, now);
  const auto* reply = std::get_if<AdminReply>(&envelope->message);
  if (reply != nullptr && reply->id == request_.transfer) refusal_ = reply->refusal;
  return true;
}

void Download::take(const Chunk& chunk, Instant now) {
  if (chunk.transfer != request_.transfer || chunk.number != request_.number) return;
  gives_up_at_ = now + patience_;
  if (chunk.kind == ChunkKind::kNotYet || kind_ != ChunkKind::kNotYet) return;
  // A late repeat of the opening request can make a restarted replica begin from a newer
  // checkpoint.
  if (chunk.number > 0 && chunk.index != index_) return void(refusal_ = "it has restarted");
  kind_ = chunk.kind;
  index_ = chunk.index;
  bytes_ = chunk.bytes.bytes;
}

}  // namespace ikada::rescue
