// What PostgreSQL 19 has: setting hints and writing a page each need the content lock in
// share-exclusive mode, so they exclude each other and neither blocks a reader.
#pragma once

#include "shm/hints/share_exclusive_lock.hpp"
#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct ShareExclusiveHints : HintDefaults {
  using PerBuffer = ShareExclusiveLock;
  static constexpr std::string_view region = "BufferContentLock";
  static constexpr std::string_view why_setters_lock =
      "the right to set hints is a mode of the content lock, which this scan does not take";
  static constexpr Mode flusher_mode = Mode::share_exclusive;

  static void lock(PinnedPage& page, Mode mode) {
    handle(page).acquire_as<ShareExclusiveLock>(page.client(), mode);
    page.mode = mode;
  }
  static void unlock(PinnedPage& page) {
    handle(page).release_as<ShareExclusiveLock>(page.client());
    page.mode = Mode::none;
  }

  // The stronger mode is kept until the page is unlocked.
  static bool begin_hints(PinnedPage& page) {
    return page.mode == Mode::share_exclusive || try_upgrade(page);
  }

 private:
  static bool try_upgrade(PinnedPage& page) {
    ensure(page.mode == Mode::shared, "set a hint without the content lock");
    if (!reinterpret_cast<PerBuffer*>(page.own_record)->try_upgrade()) return false;
    page.mode = Mode::share_exclusive;
    const LockId id = handle(page).id;
    page.client().note_released(id);
    page.client().note_held(id.in(page.mode));
    return true;
  }

  static LwLock handle(const PinnedPage& page) {
    return {page.own_record, page.descriptors().content_lock(page.buffer).id};
  }
};

}  // namespace shmlab
