#include "shm/hints/table.hpp"

#include "config/base/errors.hpp"

namespace shmlab {

HintTable::HintTable(Layout& layout, const BufferPages& buffer_pages, const Size& table_size,
                     ProcNumber owner)
    : pages(buffer_pages),
      size(table_size),
      transactions(layout),
      relation_(Relation{static_cast<uint32_t>(Relation::first_hints) + owner}),
      shared_(layout.one<Shared>("HintTable")),
      buffers_(layout.array<BufferId>("HintTableBuffer", size.pages)),
      rounds_(layout.array<Round>("HintRound", size.pages)),
      stored_(layout.array<HeapPage>("StoredPage", size.is_written ? size.pages : 0)) {}

std::string HintTable::no_room(uint32_t taken) const {
  return fmt::format(
      "pages: {} do not fit; a daemon lends half of its {} buffers to hints tables, and {} of "
      "those "
      "are free",
      size.pages, pages.pool.size(), pages.room - std::min(taken, pages.room));
}

void HintTable::initialise() const {
  const uint32_t taken = pages.room_taken->peek();
  if (uint64_t{taken} + size.pages > pages.room) throw UserError("{}", no_room(taken));
  transactions.initialise();
}

void HintTable::enter(BufferUser& user, bool loads) const {
  if (loads) {
    load(user);
    shared_->loaded.store(1);
    shared_->loaded.wake(cpu::everyone);
  }
  while (shared_->loaded.load() == 0) shared_->loaded.wait(0);
  // A daemon's buffers are mapped on demand, which must not happen within the measured window.
  for (const BufferId buffer : buffers_) {
    pages.page(buffer).lsn.peek();
    pages.page(buffer).tuples.back().infomask.peek();
  }
}

void HintTable::load(BufferUser& user) const {
  // initialise() has looked, but another run may have been loading at the time.
  const uint32_t taken = pages.room_taken->fetch_add(size.pages);
  if (taken + size.pages > pages.room) fail("no-unpinned-buffers", "{}", no_room(taken));
  for (uint32_t block = 0; block < size.pages; ++block) {
    const PinnedPage page(user, pages, user.read(tag(block)));
    buffers_[block] = page.buffer;
    format_page(page.contents(), block, size.rows);
    page.mark_dirty();
    // The table's own pin, until drop(). Taken this way, it belongs to no process.
    user.descriptors.pin_and_unlock(user.client, page.buffer,
                                    user.descriptors.lock(user.client, page.buffer));
    user.unpin(page.buffer);
  }
}

void HintTable::leave(BufferUser& user, uint64_t updates_committed) const {
  if (updates_committed > 0) shared_->updates_committed.fetch_add(updates_committed);
  if (shared_->departed.fetch_add(1) + 1 < size.processes) return;
  check(user.client);
  drop(user);
}

void HintTable::check(Client& client) const {
  uint64_t updates = 0;
  for (uint32_t block = 0; block < size.pages; ++block) {
    const HeapPage& page = pages.page(buffer(block));
    // A hint may be ahead of WAL in memory, so long as the page's LSN holds its write back.
    audit_page(page, block, size.rows, std::max(transactions.flushed().peek(), page.lsn.peek()));
    for (const Tuple& tuple : page.tuples) updates += tuple.update_count.peek();
    const BufferState state = pages.pool.descriptors.read_state(buffer(block));
    ensure((state & (buffer_state::setting_hints | buffer_state::io_in_progress)) == 0,
           "SETTING_HINTS or IO_IN_PROGRESS was left set");
    if ((state & buffer_state::dirty) != 0) continue;
    if (!size.is_written || !same_but_for_hints(page, stored(block))) {
      client.report_violation(
          "lost-update", fmt::format("page {} is clean, but differs from what was stored", block));
    }
  }
  if (const uint64_t committed = shared_->updates_committed.load(); updates != committed) {
    client.report_violation("lost-update", fmt::format("{} updates committed, but the rows show {}",
                                                       committed, updates));
  }
}

void HintTable::drop(BufferUser& user) const {
  using namespace buffer_state;
  for (uint32_t block = 0; block < size.pages; ++block) {
    // Made clean first, so that nobody who finds it unpinned writes it.
    user.descriptors.update(user.client, buffer(block), [](BufferState state) {
      return state & ~(dirty | just_dirtied | checkpoint_needed);
    });
    user.descriptors.unpin_and_wake(user.client, buffer(block));
    user.drop(tag(block));
  }
  pages.room_taken->fetch_sub(size.pages);
}

}  // namespace shmlab
