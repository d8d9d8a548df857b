// Heikki Linnakangas's proposal of 2024, which charges the flusher. A setter takes the content
// lock and then reads IO_IN_PROGRESS. A flusher sets that flag and then counts the holders; if
// there are others, who may have seen it clear, it waits until the lock has been free.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct FlushUpgradeHints : HintDefaults {
  static constexpr std::string_view why_setters_lock =
      "its flusher waits for the holders of the content lock, and would miss a setter with none";

  static bool begin_hints(PinnedPage& page) {
    return (page.descriptors().read_state(page.buffer) & buffer_state::io_in_progress) == 0;
  }

  static bool start_write(PinnedPage& page) {
    if (!HintDefaults::start_write(page)) return false;
    cpu::fence();  // Unlocking the header published the flag with a plain store.
    if (page.descriptors().content_lock(page.buffer).may_have_other_holders(page.client())) {
      change_mode(page, Mode::exclusive);
      change_mode(page, Mode::shared);
    }
    return true;
  }

 private:
  // An LWLock has no upgrade or downgrade, so an update may get in between. That does no harm:
  // the flusher has not yet read the LSN or cleared JUST_DIRTIED.
  static void change_mode(PinnedPage& page, Mode mode) {
    unlock(page);
    lock(page, mode);
  }
};

}  // namespace shmlab
