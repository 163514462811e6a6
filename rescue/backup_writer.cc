#include "rescue/backup_writer.h"

#include "rescue/deflate.h"

namespace ikada::rescue {

BackupWriter::BackupWriter(const BackupHeader& header, Sink sink) : sink_(std::move(sink)) {
  const std::string preamble = encode(Tail{kBackupMagic}, kBackupVersion);
  checksum_ = crc64(preamble);
  sink_(preamble);
  write(header);
}

void BackupWriter::add(ShardId shard, Bytes rows) {
  IKADA_ASSERT(rows.size() <= kMaxBlockBytes);
  if (rows.empty()) return;
  deflate(rows, deflated_);
  write(RowBlock{shard, static_cast<uint32_t>(rows.size()), {deflated_}});
}

void BackupWriter::write(const BackupRecord& record) {
  record_.clear();
  encode_onto(record_, RecordHead{}, record);
  const Bytes body = Bytes(record_).substr(encoded_size(RecordHead{}));
  checksum_ = next_checksum(checksum_, body);
  encode_at(record_.data(), RecordHead{static_cast<uint32_t>(body.size()), checksum_});
  sink_(record_);
}

}  // namespace ikada::rescue
