#pragma once

#include <cstddef>

namespace ikada {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

// What users can run into.
constexpr size_t kMaxKeyBytes = 1 * kKiB;
constexpr size_t kMaxValueBytes = 1 * kMiB;
constexpr size_t kMaxTransactionBytes = 16 * kMiB;
constexpr size_t kMaxTransactionOperations = 200'000;  // guards and steps together
constexpr size_t kMaxReplyBytes = 16 * kMiB;
constexpr size_t kMaxRequestIdBytes = 256;
constexpr size_t kMaxVoters = 9;
constexpr size_t kMaxMembers = 2 * kMaxVoters;
constexpr size_t kMaxShards = 64;
constexpr size_t kMaxNodes = 64;
constexpr size_t kMaxSessions = 65'536;

// The wire.
constexpr size_t kMinMtu = 1280;
constexpr size_t kDefaultMtu = 1500;
constexpr size_t kMaxMtu = 9000;
constexpr size_t kIpAndUdpHeaderBytes = 28;
constexpr size_t kMaxWriteRequestBytes = kMaxTransactionBytes + kKiB;
constexpr size_t kMaxMessageBytes = kMaxWriteRequestBytes + 16 * kKiB;
constexpr size_t kMaxReadRequestBytes = 3 * kMaxKeyBytes;
constexpr size_t kMaxOperationsPerRequest = 128;

// How far a session's sequence numbers may run ahead of its floor.
constexpr size_t kMaxRequestsInFlight = 1024;

// An AppendEntries with one entry of this size fills a datagram at the default MTU.
constexpr size_t kMaxEntryPayloadBytes = 1356;

// The unit of all disk I/O. It is a whole number of physical sectors on any supported device.
constexpr size_t kBlockBytes = 4 * kKiB;

}  // namespace ikada
