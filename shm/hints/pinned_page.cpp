#include "shm/hints/pinned_page.hpp"

namespace shmlab {

using namespace buffer_state;

void PinnedPage::mark_dirty_for_hint() const {
  constexpr BufferState both = dirty | just_dirtied;
  // Relaxed: a stale answer leaves the page clean, which loses only a hint.
  if ((descriptors().read_state(buffer, cpu::relaxed) & both) == both) return;
  descriptors().unlock(client(), buffer, descriptors().lock(client(), buffer) | both);
}

void PinnedPage::mark_dirty() const {
  descriptors().update(client(), buffer,
                       [](BufferState state) { return state | dirty | just_dirtied; });
}

PinnedPage::Start PinnedPage::try_start_write() const {
  const BufferState state = descriptors().lock(client(), buffer);
  Start outcome = (state & setting_hints) != 0 ? Start::setting_hints : Start::started;
  if ((state & (dirty | io_in_progress)) != dirty) outcome = Start::not_needed;
  descriptors().unlock(client(), buffer,
                       outcome == Start::started ? state | io_in_progress : state);
  return outcome;
}

}  // namespace shmlab
