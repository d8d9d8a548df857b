// A miss up to PostgreSQL 15: the old page's partition and the new one's are locked together, so
// the buffer changes pages in one step. Until then, others can still find it by its old tag.
#pragma once

#include "shm/buffers/mapping_locks.hpp"
#include "shm/buffers/user.hpp"

namespace shmlab {

struct TwoLocksAlloc {
  SHMLAB_FLATTEN [[gnu::noinline]] static BufferUser::Pinned allocate(BufferUser& user, PageKey key,
                                                                      BufferRing* ring) {
    const BufferMapping& mapping = user.pool.mapping;
    Client& client = user.client;
    const uint32_t partition = mapping.partition_of(key);
    while (true) {
      const Victim victim = user.take_victim(ring);
      const bool had_page = (victim.state & buffer_state::tag_valid) != 0;
      const PageKey old_key = had_page ? PageKey(user.descriptors.tag(victim.buffer)) : key;
      const uint32_t old_partition = mapping.partition_of(old_key);
      const bool two = old_partition != partition;
      mapping.lock(client, std::min(old_partition, partition), Mode::exclusive);
      if (two) mapping.lock(client, std::max(old_partition, partition), Mode::exclusive);

      if (const BufferId winner = mapping.insert(client, key, victim.buffer); winner != no_buffer) {
        user.put_back(victim.buffer);
        if (two) mapping.unlock(client, old_partition);
        return user.pin_mapped(key.tag, winner, partition, ring);
      }

      const BufferState state = user.descriptors.lock(client, victim.buffer);
      const bool evictable = user.still_evictable(victim.buffer, state);
      if (evictable) {
        user.retag_and_unlock(victim.buffer, state, key.tag);
        if (had_page) mapping.erase(client, old_key);
      } else {
        user.descriptors.unlock(client, victim.buffer, state);
        mapping.erase(client, key);
      }
      if (two) mapping.unlock(client, old_partition);
      mapping.unlock(client, partition);
      if (evictable) return {victim.buffer, false};
      user.put_back(victim.buffer);
    }
  }
};

}  // namespace shmlab
