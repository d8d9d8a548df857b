// A miss from PostgreSQL 16: the victim is first emptied, under its own partition's lock alone. If
// another process then turns out to have loaded the page, one was evicted for nothing.
#pragma once

#include "shm/buffers/mapping_locks.hpp"
#include "shm/buffers/user.hpp"

namespace shmlab {

struct VictimFirstAlloc {
  SHMLAB_FLATTEN [[gnu::noinline]] static BufferUser::Pinned allocate(BufferUser& user, PageKey key,
                                                                      BufferRing* ring) {
    const BufferMapping& mapping = user.pool.mapping;
    Client& client = user.client;
    const BufferId buffer = take_empty_buffer(user, ring);
    const uint32_t partition = mapping.partition_of(key);
    mapping.lock(client, partition, Mode::exclusive);
    if (const BufferId winner = mapping.insert(client, key, buffer); winner != no_buffer) {
      user.give_back_empty(buffer);
      return user.pin_mapped(key.tag, winner, partition, ring);
    }
    user.retag_and_unlock(buffer, user.descriptors.lock(client, buffer), key.tag);
    mapping.unlock(client, partition);
    return {buffer, false};
  }

 private:
  static BufferId take_empty_buffer(BufferUser& user, BufferRing* ring) {
    while (true) {
      const Victim victim = user.take_victim(ring);
      if ((victim.state & buffer_state::tag_valid) == 0 || evict(user, victim.buffer)) {
        return victim.buffer;
      }
      user.put_back(victim.buffer);
    }
  }

  static bool evict(BufferUser& user, BufferId buffer) {
    const BufferMapping& mapping = user.pool.mapping;
    const PageKey key(user.descriptors.tag(buffer));
    const uint32_t partition = mapping.partition_of(key);
    mapping.lock(user.client, partition, Mode::exclusive);
    const BufferState state = user.descriptors.lock(user.client, buffer);
    const bool evictable = user.still_evictable(buffer, state);
    if (evictable) {
      user.retag_and_unlock(buffer, state, PageTag::none);
      mapping.erase(user.client, key);
    } else {
      user.descriptors.unlock(user.client, buffer, state);
    }
    mapping.unlock(user.client, partition);
    return evictable;
  }
};

}  // namespace shmlab
