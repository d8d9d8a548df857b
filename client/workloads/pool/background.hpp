// What the buffer pool's background processes share. Under the checker none of them sleeps with a
// time limit, so that every schedule ends and no timeout hides a lost wake-up.
#pragma once

#include "client/harness/workload.hpp"
#include "client/workloads/pool/settings.hpp"
#include "shm/buffers/user.hpp"
#include "shm/locks/rest.hpp"

namespace shmlab {

// Writes the buffer, whose header the caller has locked in `state`, if it is dirty. A page of
// the `hints` workload is left to its flushers, who alone know its contents.
inline bool write_if_dirty(BufferUser& user, BufferId buffer, BufferState state, Writer writer) {
  if ((state & buffer_state::dirty) == 0 ||
      relation_of(user.descriptors.tag(buffer)) >= Relation::first_hints) {
    user.descriptors.unlock(user.client, buffer, state);
    return false;
  }
  user.pin_and_unlock(buffer, state);
  user.io_times.write = user.pool.background_write_time->get();
  user.lock(buffer, Mode::shared);
  user.flush(buffer, writer);
  user.unlock(buffer);
  user.unpin(buffer);
  return true;
}

}  // namespace shmlab
