// Freund's revision of 1 November 2024: one hint is stored with the buffer header locked. Starting
// a write takes the same lock, so none can begin between the test and the store.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct HeaderLockHints : HintDefaults {
  static bool begin_hints(PinnedPage& page) {
    page.locked_state = page.descriptors().lock(page.client(), page.buffer);
    if ((page.locked_state & buffer_state::io_in_progress) == 0) return true;
    page.descriptors().unlock(page.client(), page.buffer, page.locked_state);
    return false;
  }

  // Dirtying may write WAL in PostgreSQL, so it cannot be part of the unlock.
  static void end_hints(PinnedPage& page) {
    page.descriptors().unlock(page.client(), page.buffer, page.locked_state);
    page.mark_dirty_for_hint();
  }
};

}  // namespace shmlab
