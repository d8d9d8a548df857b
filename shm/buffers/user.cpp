// Finding, pinning, evicting and dropping pages. I/O and content locks are in user_io.cpp.
#include "shm/buffers/user.hpp"

#include "shm/locks/backoff.hpp"
#include "shm/registry/alloc.hpp"

namespace shmlab {
namespace {

using namespace buffer_state;

// The private work of one request in PostgreSQL, beyond what the model sees of it: hashing the tag
// and keeping the books on pins and locks.
constexpr Nanoseconds request_ns = 20;

}  // namespace

[[gnu::flatten]] BufferId BufferUser::read(PageTag tag, BufferRing* ring) {
  const PageKey key(tag);
  cpu::account(request_ns);
  Pinned pinned = try_to_pin(key, ring);
  if (pinned.buffer == no_buffer) [[unlikely]] {
    pinned = pin_after_races(key, ring);
  }
  if (pinned.valid || !start_io(pinned.buffer, Io::read)) {
    client.count(pool.statistics.hits);
  } else {
    read_in(pinned.buffer, tag);
  }
  return pinned.buffer;
}

BufferUser::Pinned BufferUser::try_to_pin(PageKey key, BufferRing* ring) {
  const uint32_t partition = pool.mapping.partition_of(key);
  pool.mapping.lock(client, partition, Mode::shared);
  const BufferId buffer = pool.mapping.find(client, key);
  if (buffer != no_buffer) return pin_mapped(key.tag, buffer, partition, ring);
  pool.mapping.unlock(client, partition);
  return AllocRegistry::visit(pool.alloc_strategy, [&]<typename S>(std::type_identity<S>) {
    return S::allocate(*this, key, ring);
  });
}

// Without mapping locks, an entry and its buffer's tag disagree while another process is between
// the two. That is a wait for this one page, and is charged to the table.
[[gnu::noinline]] BufferUser::Pinned BufferUser::pin_after_races(PageKey key, BufferRing* ring) {
  while (true) {
    client.stats_of(LockId(pool.statistics.mapping)).acquires.add(1);
    {
      Backoff backoff(client, LockId(pool.statistics.mapping, 0, Mode::shared));
      while (true) {
        const BufferId buffer = pool.mapping.find(client, key);
        if (buffer == no_buffer || descriptors.tag(buffer) == key.tag) break;
        backoff.pause();
      }
    }
    if (const Pinned pinned = try_to_pin(key, ring); pinned.buffer != no_buffer) return pinned;
  }
}

BufferUser::Pinned BufferUser::pin_mapped(PageTag tag, BufferId buffer, uint32_t partition,
                                          const BufferRing* ring) {
  const uint32_t usage_limit = ring == nullptr ? usage_count_max : 1;
  if (PrivatePin* pin = private_pin(buffer)) [[unlikely]] {
    pool.mapping.unlock(client, partition);
    if (descriptors.tag(buffer) != tag) return {};
    ++pin->count;
    return {buffer, true};  // Its first pin came from read() as well.
  }
  if (!pool.mapping.has_locks()) return pin_unlocked(tag, buffer, usage_limit);
  const BufferState state = descriptors.pin(client, buffer, usage_limit);
  pool.mapping.unlock(client, partition);
  remember_pin(buffer);
  return {buffer, (state & valid) != 0};
}

// A pin on a tagged buffer holds its tag still, so the second test is the one that counts. The
// first keeps stray pins from spoiling the eviction that is being waited for.
[[gnu::noinline]] BufferUser::Pinned BufferUser::pin_unlocked(PageTag tag, BufferId buffer,
                                                              uint32_t usage_limit) {
  if (descriptors.tag(buffer) != tag) return {};
  const BufferState state = descriptors.pin(client, buffer, usage_limit);
  remember_pin(buffer);
  if ((state & tag_valid) != 0 && descriptors.tag(buffer) == tag) {
    return {buffer, (state & valid) != 0};
  }
  unpin(buffer);
  return {};
}

void BufferUser::pin_and_unlock(BufferId buffer, BufferState state) {
  ensure(private_pin(buffer) == nullptr, "pinned a buffer twice under its header lock");
  descriptors.pin_and_unlock(client, buffer, state);
  remember_pin(buffer);
}

[[gnu::flatten, gnu::noinline]] void BufferUser::unpin(BufferId buffer) {
  PrivatePin* pin = private_pin(buffer);
  ensure(pin != nullptr, "unpinned a buffer that it had not pinned");
  if (--pin->count > 0) return;
  if (--pin_count_ > 0) *pin = pins_[pin_count_];
  descriptors.unpin_and_wake(client, buffer);
  client.note_released(LockId(pool.statistics.pin, buffer));
}

Victim BufferUser::take_victim(BufferRing* ring) {
  while (true) {
    Victim victim;
    if (const BufferId own = ring == nullptr ? no_buffer : ring->advance(); own != no_buffer) {
      if (const auto state = descriptors.claim(client, own, 1)) victim = {own, *state};
    }
    const bool from_ring = static_cast<bool>(victim);
    if (!from_ring) victim = pool.replacement.allocate(seeker_);
    if (!victim) throw PoolExhausted();
    if (ring != nullptr) ring->fill_slot(victim.buffer);
    remember_pin(victim.buffer);

    const bool is_dirty = (victim.state & dirty) != 0;
    if (is_dirty && from_ring && ring->rejects_dirty()) {
      ring->fill_slot(no_buffer);
    } else if (!is_dirty || clean_victim(victim.buffer)) {
      if (from_ring) client.count(pool.statistics.ring_reuses);
      return victim;
    }
    unpin(victim.buffer);
  }
}

// Waiting for the lock could deadlock: its holder may want one that the caller already has.
[[gnu::noinline]] bool BufferUser::clean_victim(BufferId buffer) {
  if (!descriptors.content_lock(buffer).try_acquire(client, Mode::shared)) return false;
  flush(buffer, Writer::backend);
  unlock(buffer);
  return true;
}

void BufferUser::retag_and_unlock(BufferId buffer, BufferState state, PageTag tag) {
  BufferDesc& descriptor = descriptors[buffer];
  if ((state & tag_valid) != 0) {
    ensure(descriptors.pin_count(client, buffer, state) == 1, "a pinned page was evicted");
    ensure(unwritten_changes(buffer) == 0, "a dirty page was evicted without being written");
    descriptor.contents.set(PageTag::none);
    client.count(pool.statistics.evictions);
  }
  descriptor.tag.store(tag, cpu::relaxed);  // Relaxed: the unlock publishes it.
  descriptors.unlock(client, buffer,
                     (state & ~of_page) | (tag == PageTag::none ? 0 : tag_valid | one_usage));
}

// PostgreSQL first locks the relation, so that only a writer can have the page pinned, and not for
// long. Here anyone may pin it again at any time, so this tries only a few times.
bool BufferUser::drop(PageTag tag) {
  constexpr int attempts_max = 3;
  const PageKey key(tag);
  const uint32_t partition = pool.mapping.partition_of(key);
  for (int attempt = 0; attempt < attempts_max; ++attempt) {
    pool.mapping.lock(client, partition, Mode::exclusive);
    const BufferId buffer = pool.mapping.find(client, key);
    if (buffer == no_buffer) {
      pool.mapping.unlock(client, partition);
      return false;
    }
    const BufferState state = descriptors.lock(client, buffer);
    if (descriptors.tag(buffer) != tag || descriptors.pin_count(client, buffer, state) != 0) {
      descriptors.unlock(client, buffer, state);
      pool.mapping.unlock(client, partition);
      wait_io(buffer);
      continue;
    }
    descriptors[buffer].contents.set(PageTag::none);
    set_unwritten_changes(buffer, 0);
    descriptors[buffer].tag.store(PageTag::none,
                                  cpu::relaxed);  // Relaxed: the unlock publishes it.
    // Pinned, so that nobody reuses the buffer while a table without locks still has its entry.
    pin_and_unlock(buffer, state & ~of_page);
    pool.mapping.erase(client, key);
    pool.mapping.unlock(client, partition);
    unpin(buffer);
    pool.replacement.give_back(client, buffer);
    return true;
  }
  return false;
}

}  // namespace shmlab
