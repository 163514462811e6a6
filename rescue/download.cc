#include "rescue/download.h"

#include <algorithm>

#include "base/random.h"

namespace ikada::rescue {
namespace {

using namespace protocol;

constexpr Duration kAskAgainAfter = 50ms;

// Well within the time for which a replica keeps a checkpoint that nobody reads.
constexpr Duration kRemindAfter = 2s;

}  // namespace

Download::Download(const ClientSettings& settings, const std::vector<Source>& sources,
                   const std::atomic<bool>& stop)
    : socket_(settings),
      transport_(*socket_.port, socket_.clock, fresh_seed()),
      patience_(settings.timeout),
      stop_(stop) {
  for (const Source& source : sources) streams_.push_back({source, {fresh_seed()}});
}

// NOLINTNEXTLINE(bugprone-exception-escape): the encoder visits no valueless variant
Download::~Download() {
  for (Stream& stream : streams_) send(stream, CloseBackup{stream.request.transfer});
  transport_.flush();
}

Expected<> Download::stand_by() {
  for (Stream& stream : streams_) {
    stream = {stream.source, {stream.request.transfer + 1}};
    ask(stream, BackupMode::kStandBy);
  }
  return await_answers(kNever).transform([](bool) {});
}

Expected<bool> Download::open(BackupMode mode, Instant deadline) {
  for (Stream& stream : streams_) ask(stream, mode);
  return await_answers(deadline);
}

std::vector<BackupState> Download::states() const {
  std::vector<BackupState> all(streams_.size());
  std::ranges::transform(streams_, all.begin(), &Stream::state);
  return all;
}

bool Download::finished() const { return std::ranges::all_of(streams_, &Stream::finished); }

Expected<Download::Block> Download::next_rows() {
  IKADA_ASSERT(!finished());
  ask_for_rows();
  return await_answers(kNever).transform([&](bool) {
    ask_for_rows();
    return block_;
  });
}

void Download::ask_for_rows() {
  Stream& next = *std::ranges::min_element(streams_, {}, [](const Stream& stream) {
    return std::pair(stream.finished, Bytes(stream.last_key));
  });
  if (!next.finished && !next.awaited) ask(next, next.request.mode);
  transport_.flush();
}

Expected<bool> Download::await_answers(Instant deadline) {
  // The caller may have been kept from listening, as by a slow pipe.
  for (Stream& stream : streams_) stream.gives_up_at = socket_.clock.now() + patience_;
  while (true) {
    transport_.poll(*this);
    if (stop_) return fail("interrupted");
    const Instant now = socket_.clock.now();
    for (Stream& stream : streams_) {
      if (const Expected<> well = tend(stream, now); !well) {
        const std::string shard = std::to_string(stream.source.post.shard.value);
        return fail("node " + std::to_string(stream.source.node.value) + " cannot send" +
                    (streams_.size() > 1 ? " shard " + shard : " it") + ": " +
                    well.error().message);
      }
    }
    transport_.flush();
    if (std::ranges::none_of(streams_, &Stream::awaited)) return true;
    if (now >= deadline) return false;
    socket_.wait(std::min({deadline, now + kAskAgainAfter, transport_.deadline()}));
  }
}

Expected<> Download::tend(Stream& stream, Instant now) {
  const BackupRequest& request = stream.request;
  if (!stream.refusal.empty()) return fail(stream.refusal);
  if (!stream.awaited) {
    if (stream.finished || now < stream.asked_at + kRemindAfter) return {};
    send(stream, BackupRequest{request.transfer, request.number, BackupMode::kStandBy});
  } else if (now >= stream.gives_up_at) {
    const bool needs_majority = request.number == 0 && request.mode == BackupMode::kLatest;
    return fail(needs_majority ? "it is down, or cannot reach a majority" : "it does not answer");
  } else if (now >= stream.asked_at + kAskAgainAfter) {
    send(stream, request);
  }
  return {};
}

void Download::ask(Stream& stream, BackupMode mode) {
  stream.request.mode = mode;
  stream.awaited = true;
  send(stream, stream.request);
}

void Download::send(Stream& stream, Message message) {
  const client::Post post = stream.source.post;
  transport_.send(post.worker, Envelope{post.shard, std::move(message)});
  stream.asked_at = socket_.clock.now();
}

bool Download::receive(Address /*from*/, Authority /*sender*/, Bytes message, Instant now) {
  const auto envelope = decode<Envelope>(message);
  if (!envelope || envelope->shard.value >= streams_.size()) return false;
  Stream& stream = streams_[envelope->shard.value];
  if (stream.finished) return true;
  if (const auto* chunk = std::get_if<Chunk>(&envelope->message)) take(stream, *chunk, now);
  if (std::holds_alternative<Moved>(envelope->message)) stream.refusal = "its replica has moved";
  const auto* reply = std::get_if<AdminReply>(&envelope->message);
  if (reply == nullptr || reply->id != stream.request.transfer) return true;
  if (!reply->refusal.empty()) stream.refusal = reply->refusal;
  if (stream.request.mode == BackupMode::kStandBy) stream.awaited = false;
  return true;
}

void Download::take(Stream& stream, const Chunk& chunk, Instant now) {
  if (chunk.transfer != stream.request.transfer || chunk.number != stream.request.number) return;
  stream.gives_up_at = now + patience_;
  if (chunk.kind == ChunkKind::kNotYet || !std::exchange(stream.awaited, false)) return;
  if (stream.request.number++ > 0) return take_rows(stream, chunk);
  const auto state = decode<BackupState>(chunk.bytes.bytes);
  if (chunk.kind != ChunkKind::kState || !state) stream.refusal = "its first chunk is malformed";
  stream.state = state.value_or(BackupState{});
  stream.index = chunk.index;
}

void Download::take_rows(Stream& stream, const Chunk& chunk) {
  // A late repeat of the opening request can make a restarted replica begin from a newer
  // checkpoint.
  if (chunk.index != stream.index) return void(stream.refusal = "it has restarted");
  rows_ = chunk.bytes.bytes;
  block_ = {stream.source.post.shard, rows_};
  Bytes last_key;
  const bool sound = all_decoded<Row>(rows_, [&](const Row& row) {
    last_key = row.key;
    return ++block_.count > 0;
  });
  if (block_.count > 0) stream.last_key = last_key;
  stream.rows += block_.count;
  stream.finished = chunk.kind == ChunkKind::kLastRows;
  if (!sound || (stream.finished && stream.rows != stream.state.rows)) {
    stream.refusal = "it sent " + std::to_string(stream.rows) + " sound rows of " +
                     std::to_string(stream.state.rows);
  }
  if (stream.finished) send(stream, CloseBackup{stream.request.transfer});
}

}  // namespace ikada::rescue
