// The way of a request that hits, for user.cpp and for a loop that has switched on the LWLock
// strategy. Whatever is rare or slow is a call.
#pragma once

#include "shm/buffers/user.hpp"
#include "shm/locks/inlined_lwlock.hpp"

namespace shmlab {

template <typename LwStrategy>
BufferId BufferUser::read_as(PageKey key, BufferRing* ring) {
  // The private work of one request in PostgreSQL, beyond what the model sees of it: hashing the
  // tag and keeping the books on pins and locks.
  constexpr Nanoseconds request_ns = 20;
  cpu::account(request_ns);
  const Pinned pinned = try_to_pin<LwStrategy>(key, ring);
  if (!pinned.valid) return finish_read(key, pinned.buffer, ring);
  count_hit(pinned.buffer, key.tag, ring);
  return pinned.buffer;
}

template <typename LwStrategy>
BufferUser::Pinned BufferUser::try_to_pin(PageKey key, BufferRing* ring) {
  return pool.mapping.with_table([&]<typename Table>(const Table& table) {
    LwLock lock = {};
    if constexpr (Table::has_locks) {
      lock = table.lock_of(table.partition_of(key));
      inlined::acquire<LwStrategy>(lock, client, Mode::shared);
    }
    const auto unlock = [&] {
      if constexpr (Table::has_locks) inlined::release<LwStrategy>(lock, client);
    };
    const BufferId buffer = table.find(client, key);
    if (buffer != no_buffer) return pin_found(key.tag, buffer, ring, Table::has_locks, unlock);
    unlock();
    return allocate(key, ring);
  });
}

template <typename Unlock>
BufferUser::Pinned BufferUser::pin_found(PageTag tag, BufferId buffer, const BufferRing* ring,
                                         bool has_locks, Unlock unlock_partition) {
  const uint32_t usage_limit = ring == nullptr ? usage_limit_ : first_usage_;
  if (PrivatePin* pin = private_pin(buffer)) [[unlikely]] {
    unlock_partition();
    if (descriptors.tag(buffer) != tag) return {};
    ++pin->count;
    return {buffer, true};  // Its first pin came from read() as well.
  }
  if (!has_locks) return pin_unlocked(tag, buffer, usage_limit);
  const BufferState state = descriptors.pin(client, buffer, usage_limit);
  unlock_partition();
  remember_pin(buffer);
  return {buffer, (state & buffer_state::valid) != 0};
}

inline void BufferUser::unpin_inline(BufferId buffer) {
  PrivatePin* pin = private_pin(buffer);
  ensure(pin != nullptr, "unpinned a buffer that it had not pinned");
  if (--pin->count > 0) return;
  if (--pin_count_ > 0) *pin = pins_[pin_count_];
  descriptors.unpin_and_wake(client, buffer);
  client.note_released(LockId(pool.statistics.pin, buffer));
}

}  // namespace shmlab
