// Freund's revision of 1 November 2024: one hint is stored with the buffer header locked. Starting
// a write takes the same lock, so none can begin between the test and the store.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct HeaderLockHints : HintDefaults {
  [[gnu::always_inline]] static bool begin_hints(PinnedPage& page) {
    if ((page.lock_header() & buffer_state::io_in_progress) == 0) return true;
    page.unlock_header();
    return false;
  }

  // Dirtying may write WAL in PostgreSQL, so it cannot be part of the unlock.
  [[gnu::always_inline]] static void end_hints(PinnedPage& page) {
    page.unlock_header();
    page.mark_dirty_for_hint();
  }
};

}  // namespace shmlab
