// Andres Freund's first patch of 2024. One process at a time holds SETTING_HINTS in the buffer's
// state, and that flag and IO_IN_PROGRESS exclude each other. A setter that cannot have it skips
// its hint; a flusher waits.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct FlagHints : HintDefaults {
  // Spares a setter the condition variable's spinlock when nobody waits. A flusher counts itself
  // and then tests the flag, while a setter clears the flag and then reads the count.
  struct PerBuffer {
    cpu::Atomic<uint32_t> waiting_flushers;
    SHMLAB_FIELDS(waiting_flushers)
    bool at_rest() const { return waiting_flushers.peek() == 0; }
  };
  static constexpr std::string_view region = "BufferHintFlag";

  [[gnu::always_inline]] static bool begin_hints(PinnedPage& page) {
    constexpr BufferState busy = buffer_state::io_in_progress | buffer_state::setting_hints;
    const BufferState before =
        page.update_state([](BufferState state) -> std::optional<BufferState> {
          if ((state & busy) != 0) return std::nullopt;
          return state | buffer_state::setting_hints;
        });
    if ((before & busy) != 0) return false;
    page.client().note_held(flag_id(page));  // PostgreSQL tells its resource owner here.
    return true;
  }

  [[gnu::always_inline]] static void end_hints(PinnedPage& page) {
    using namespace buffer_state;
    page.mark_dirty_for_hint();
    const BufferState before =
        page.update_state([](BufferState state) { return state & ~setting_hints; });
    page.client().note_released(flag_id(page));
    ensure((before & setting_hints) != 0, "two processes held SETTING_HINTS at once");
    ensure((before & io_in_progress) == 0, "a write began while SETTING_HINTS was held");
    if (waiting_flushers(page).load() != 0) [[unlikely]] {
      wake_flushers(page);
    }
  }

  static bool start_write(PinnedPage& page) {
    while (true) {
      const PinnedPage::Start outcome = page.try_start_write();
      if (outcome != PinnedPage::Start::setting_hints) return outcome == PinnedPage::Start::started;
      waiting_flushers(page).fetch_add(1);
      page.user->wait_io(page.buffer, buffer_state::setting_hints);
      waiting_flushers(page).fetch_sub(1);
    }
  }

 private:
  [[gnu::noinline]] static void wake_flushers(const PinnedPage& page) {
    page.descriptors().io_condition(page.buffer).broadcast(page.client());
  }
  static LockId flag_id(const PinnedPage& page) {
    return LockId(page.pages->setting_hints, page.buffer);
  }
  static cpu::Atomic<uint32_t>& waiting_flushers(const PinnedPage& page) {
    return reinterpret_cast<PerBuffer*>(page.own_record)->waiting_flushers;
  }
};

}  // namespace shmlab
