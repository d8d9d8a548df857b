// Reading, changing and writing the page in a pinned buffer.
#include "shm/buffers/user.hpp"
#include "shm/stats/io_time.hpp"

namespace shmlab {

using namespace buffer_state;

SHMLAB_FLATTEN bool BufferUser::start_io(BufferId buffer, Io io, BufferState busy) {
  BufferState state = descriptors.lock(client, buffer);
  while ((state & busy) != 0) {
    descriptors.unlock(client, buffer, state);
    wait_io(buffer, busy);
    state = descriptors.lock(client, buffer);
  }
  const bool needed = io == Io::read ? (state & valid) == 0 : (state & dirty) != 0;
  descriptors.unlock(client, buffer, needed ? state | io_in_progress : state);
  return needed;
}

[[gnu::noinline]] void BufferUser::wait_io(BufferId buffer, BufferState busy) {
  descriptors.io_condition(buffer).wait_until(client, pool.statistics.io_wait, [&] {
    const BufferState state = descriptors.lock(client, buffer);
    descriptors.unlock(client, buffer, state);
    return (state & busy) == 0;
  });
}

void BufferUser::clear_just_dirtied(BufferId buffer) {
  descriptors.unlock(client, buffer, descriptors.lock(client, buffer) & ~just_dirtied);
}

void BufferUser::finish_io(BufferId buffer, Io io) {
  BufferState state = descriptors.lock(client, buffer);
  ensure((state & io_in_progress) != 0, "two processes did I/O on one buffer at once");
  state &= ~io_in_progress;
  if (io == Io::read) state |= valid;
  if (io == Io::write && (state & just_dirtied) == 0) state &= ~(dirty | checkpoint_needed);
  descriptors.unlock(client, buffer, state);
  descriptors.io_condition(buffer).broadcast(client);
}

SHMLAB_FLATTEN BufferId BufferUser::finish_read(PageKey key, BufferId buffer, BufferRing* ring) {
  const Pinned pinned = buffer == no_buffer ? pin_after_races(key, ring) : Pinned{buffer, false};
  if (pinned.valid || !start_io(pinned.buffer, Io::read)) {
    count_hit(pinned.buffer, key.tag, ring);
  } else {
    read_in(pinned.buffer, key.tag);
  }
  return pinned.buffer;
}

void BufferUser::read_in(BufferId buffer, PageTag tag) {
  client.count(pool.statistics.misses);
  spend_io_time(client, pool.statistics.read, io_times.read);
  cpu::Plain<PageTag>& contents = descriptors[buffer].contents;
  ensure(contents.peek() == PageTag::none, "a page was read into a buffer that already held one");
  contents.set(tag);
  finish_io(buffer, Io::read);
}

void BufferUser::flush(BufferId buffer, Writer writer) {
  if (!start_io(buffer, Io::write)) return;
  clear_just_dirtied(buffer);
  client.count(pool.statistics.writes[static_cast<size_t>(writer)]);
  spend_io_time(client, pool.statistics.write, io_times.write);
  set_unwritten_changes(buffer, 0);
  finish_io(buffer, Io::write);
}

void BufferUser::modify(BufferId buffer) {
  set_unwritten_changes(buffer, unwritten_changes(buffer) + 1);
  const BufferState before = descriptors.update(
      client, buffer, [](BufferState state) { return state | dirty | just_dirtied; });
  ensure((before & valid) != 0, "a page was changed before it had been read in");
}

bool BufferUser::lock_for_cleanup(BufferId buffer) {
  while (true) {
    lock(buffer, Mode::exclusive);
    const BufferState state = descriptors.lock(client, buffer);
    const bool alone = descriptors.pin_count(client, buffer, state) == 1;
    const bool must_wait = !alone && (state & pin_count_waiter) == 0;
    if (must_wait) descriptors[buffer].pin_waiter.set(client.number());
    descriptors.unlock(client, buffer, must_wait ? state | pin_count_waiter : state);
    if (alone) return true;
    unlock(buffer);
    if (!must_wait) return false;

    wait_latch(client, pool.statistics.pin);
    reset_latch(client);
    // The latch may have been set for another reason, which leaves the request standing.
    const BufferState after = descriptors.lock(client, buffer);
    const bool own = descriptors[buffer].pin_waiter.get() == client.number();
    descriptors.unlock(client, buffer, own ? after & ~pin_count_waiter : after);
  }
}

// As in verify(), only the checker is shown these accesses.
uint32_t BufferUser::unwritten_changes(BufferId buffer) const {
  const cpu::Plain<uint32_t>& changes = descriptors[buffer].unwritten_changes;
  return client.checking() ? changes.get() : changes.peek();
}

void BufferUser::set_unwritten_changes(BufferId buffer, uint32_t count) const {
  cpu::Plain<uint32_t>& changes = descriptors[buffer].unwritten_changes;
  if (client.checking()) {
    changes.set(count);
  } else {
    changes.init(count);
  }
}

void BufferUser::wrong_page(BufferId buffer, PageTag tag) const {
  fail("wrong-page", "it pinned buffer {} for block {}, but found another page in it", buffer,
       block_of(tag));
}

}  // namespace shmlab
