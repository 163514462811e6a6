#pragma once

#include <pg_query.h>
#include <protobuf-c/protobuf-c.h>

#include <memory_resource>

namespace ikada::sql {

// Holds what libpg_query has packed, as a tree. Unlike a heap, it is measured and freed at once.
class Arena {
 public:
  template <class Message>
  const Message& unpack(Message* (*read)(ProtobufCAllocator*, size_t, const uint8_t*),
                        const PgQueryProtobuf& packed) {
    ProtobufCAllocator allocator{allocate, [](void*, void*) {}, this};
    const Message* message =
        read(&allocator, packed.len, reinterpret_cast<const uint8_t*>(packed.data));
    if (message == nullptr) throw std::bad_alloc();
    return *message;
  }

  size_t bytes() const { return bytes_; }

 private:
  static void* allocate(void* self, size_t bytes) {
    Arena& arena = *static_cast<Arena*>(self);
    arena.bytes_ += bytes;
    try {
      return arena.memory_.allocate(bytes, alignof(void*));
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  std::pmr::monotonic_buffer_resource memory_;
  size_t bytes_ = 0;
};

}  // namespace ikada::sql
