// What a `hints` strategy provides. Each derives from this, and hides the members that differ.
#pragma once

#include "shm/hints/pinned_page.hpp"

namespace shmlab {

// What the device is given to read.
enum class WriteSource : uint8_t { shared_page, private_copy, bounce_buffer };

struct HintDefaults {
  static constexpr bool checksums = true;
  static constexpr WriteSource source = WriteSource::shared_page;
  // Whether it sets no hint on a page that is being written. If so, the checker takes one for a
  // race.
  static constexpr bool holds_hints_back = true;
  // Whether a scan of a whole page asks for the right to set hints only once.
  static constexpr bool batches = false;
  // If a setter must hold the content lock, the reason for refusing `--scan unlocked`.
  static constexpr std::string_view why_setters_lock = {};

  static void lock(PinnedPage& page, Mode mode) { page.user->lock(page.buffer, mode); }
  static void unlock(PinnedPage& page) { page.user->unlock(page.buffer); }

  // Asks for the right to set hints. It never waits for a write.
  static bool begin_hints(PinnedPage& /*page*/) { return true; }
  // Marks the page dirty, and gives the right up.
  static void end_hints(PinnedPage& page) { page.mark_dirty_for_hint(); }

  static constexpr Mode flusher_mode = Mode::shared;
  // Called with the content lock in that mode. True once the write may begin, with IO_IN_PROGRESS.
  static bool start_write(PinnedPage& page) {
    return page.try_start_write() == PinnedPage::Start::started;
  }
};

}  // namespace shmlab
