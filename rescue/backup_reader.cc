#include "rescue/backup_reader.h"

#include "rescue/deflate.h"
#include "storage/rows.h"

namespace ikada::rescue {

Expected<BackupReader> BackupReader::open(std::string name, Source source) {
  BackupReader reader(std::move(name), std::move(source));
  return reader.read_header().transform([&] { return std::move(reader); });
}

Expected<> BackupReader::read_header() {
  next_offset_ = kBackupMagic.size() + sizeof kBackupVersion;
  const Bytes preamble = source_(next_offset_);
  if (preamble.size() < next_offset_ || !preamble.starts_with(kBackupMagic)) {
    return fail(name_ + " is not an Ikada backup");
  }
  const auto version = load<uint32_t>(&preamble[kBackupMagic.size()]);
  if (version != kBackupVersion) return fail(other_version(name_, version, kBackupVersion));
  checksum_ = crc64(preamble);

  const Expected<BackupRecord> record = next_record();
  if (!record) return fail(record);
  const auto* header = std::get_if<BackupHeader>(&*record);
  const auto too_high = [](const auto& shard) { return shard.version > kMaxBackedUpVersion; };
  if (header == nullptr || header->shards.empty() || header->shards.size() > kMaxShards ||
      header->unix_seconds > UINT32_MAX || std::ranges::any_of(header->shards, too_high)) {
    return damaged();
  }
  header_ = *header;
  shards_.resize(header_.shards.size());
  return {};
}

Expected<BackupRecord> BackupReader::next_record() {
  record_offset_ = next_offset_;
  const auto cut_short = [&] {
    return fail(name_ + " is cut short: it is whole only up to byte " +
                std::to_string(record_offset_));
  };
  const auto head = decode<RecordHead>(source_(encoded_size(RecordHead{})));
  if (!head) return cut_short();
  if (head->bytes > kMaxRecordBytes) return damaged();
  const Bytes bytes = source_(head->bytes);
  if (bytes.size() < head->bytes) return cut_short();
  next_offset_ += encoded_size(*head) + bytes.size();

  checksum_ = next_checksum(checksum_, bytes);
  auto record = checksum_ == head->checksum ? decode<BackupRecord>(bytes) : std::nullopt;
  if (!record) return damaged();
  return *std::move(record);
}

Expected<> BackupReader::for_each_block(const std::function<bool(const RowBlock&)>& acceptable) {
  while (true) {
    const Expected<BackupRecord> record = next_record();
    if (!record) return fail(record);
    if (std::holds_alternative<BackupEnd>(*record)) break;
    const auto* block = std::get_if<RowBlock>(&*record);
    if (block == nullptr || !acceptable(*block)) return damaged();
  }
  if (source_(1).empty()) return {};
  return fail(name_ + " goes on past its end at byte " + std::to_string(next_offset_));
}

Expected<> BackupReader::verify_checksums() {
  return for_each_block([](const RowBlock&) { return true; });
}

Expected<> BackupReader::read(const std::function<void(ShardId, Bytes)>& take) {
  const auto pass_on = [&](const RowBlock& block) {
    return unpack(block) && (take(block.shard, rows_), true);
  };
  if (Expected<> whole = for_each_block(pass_on); !whole) return whole;
  const bool complete =
      std::ranges::equal(shards_, header_.shards, {}, &Shard::rows, &protocol::BackupState::rows);
  if (!complete) return fail(name_ + " does not hold as many rows as its header says");
  return {};
}

bool BackupReader::unpack(const RowBlock& block) {
  if (block.shard.value >= shards_.size() || block.plain_bytes > kMaxBlockBytes) return false;
  rows_.resize(block.plain_bytes);
  if (!inflate(block.deflated.bytes, rows_)) return false;

  Shard& shard = shards_[block.shard.value];
  const Version newest = header_.shards[block.shard.value].version;
  Bytes last_key = shard.last_key;
  const bool sound = all_decoded<protocol::Row>(rows_, [&](const protocol::Row& row) {
    ++shard.rows;
    ++rows_read_;
    return storage::storable(row) && row.version <= newest &&
           std::exchange(last_key, row.key) < row.key;
  });
  shard.last_key = std::string(last_key);
  return sound;
}

std::unexpected<Error> BackupReader::damaged() const {
  return fail(name_ + " is damaged in the record at byte " + std::to_string(record_offset_));
}

}  // namespace ikada::rescue
