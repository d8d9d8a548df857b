#include "shm/hints/pinned_page.hpp"

namespace shmlab {

using namespace buffer_state;

PinnedPage::PinnedPage(BufferUser& own_user, const BufferPages& buffer_pages,
                       BufferId pinned_buffer)
    : user(&own_user),
      pages(&buffer_pages),
      buffer(pinned_buffer),
      own_record(pages->record(buffer)),
      bare_state_(descriptors().bare_state(buffer)),
      header_acquires_(&client().stats_of(LockId(pages->header_lock)).acquires) {}

BufferState PinnedPage::lock_slowly() {
  locked_state_ = descriptors().lock(client(), buffer);
  return locked_state_;
}

void PinnedPage::unlock_slowly() const { descriptors().unlock(client(), buffer, locked_state_); }

void PinnedPage::mark_dirty_for_hint() const {
  constexpr BufferState both = dirty | just_dirtied;
  // Relaxed: a stale answer leaves the page clean, which loses only a hint.
  if ((descriptors().read_state(buffer, cpu::relaxed) & both) == both) return;
  descriptors().unlock(client(), buffer, descriptors().lock(client(), buffer) | both);
}

void PinnedPage::mark_dirty() const {
  descriptors().update(client(), buffer,
                       [](BufferState before) { return before | dirty | just_dirtied; });
}

PinnedPage::Start PinnedPage::try_start_write() const {
  const BufferState found = descriptors().lock(client(), buffer);
  Start outcome = (found & setting_hints) != 0 ? Start::setting_hints : Start::started;
  if ((found & (dirty | io_in_progress)) != dirty) outcome = Start::not_needed;
  descriptors().unlock(client(), buffer,
                       outcome == Start::started ? found | io_in_progress : found);
  return outcome;
}

}  // namespace shmlab
