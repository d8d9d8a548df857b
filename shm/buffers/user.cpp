// Finding, pinning, evicting and dropping pages. Hits are in user_hit.hpp, and I/O in user_io.cpp.
#include "shm/buffers/user.hpp"

#include "shm/buffers/mapping_locks.hpp"
#include "shm/buffers/user_hit.hpp"
#include "shm/locks/backoff.hpp"
#include "shm/registry/alloc.hpp"

namespace shmlab {

using namespace buffer_state;

SHMLAB_FLATTEN BufferId BufferUser::read(PageTag tag, BufferRing* ring) {
  return read_as<inlined::AnyLwLock>(PageKey(tag), ring);
}

BufferUser::Pinned BufferUser::allocate(PageKey key, BufferRing* ring) {
  if (queued_ != nullptr) arrival_ = {key.tag};
  if (!foreseen_victims.empty()) {
    arrival_.foreseen = foreseen_victims.front();
    foreseen_victims = foreseen_victims.subspan(1);
  }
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
    const Pinned pinned = try_to_pin<inlined::AnyLwLock>(key, ring);
    if (pinned.buffer != no_buffer) return pinned;
  }
}

[[gnu::noinline]] BufferUser::Pinned BufferUser::pin_mapped(PageTag tag, BufferId buffer,
                                                            uint32_t partition,
                                                            const BufferRing* ring) {
  return pin_found(tag, buffer, ring, pool.mapping.has_locks(),
                   [&] { pool.mapping.unlock(client, partition); });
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

SHMLAB_FLATTEN [[gnu::noinline]] void BufferUser::unpin(BufferId buffer) { unpin_inline(buffer); }

Victim BufferUser::take_victim(BufferRing* ring) {
  constexpr int failed_sweeps_max = 100;
  for (int failed_sweeps = 0;;) {
    Victim victim;
    if (const BufferId own = ring == nullptr ? no_buffer : ring->advance(); own != no_buffer) {
      if (const auto state = descriptors.claim(client, own, first_usage_)) victim = {own, *state};
    }
    const bool from_ring = static_cast<bool>(victim);
    if (!from_ring) victim = pool.replacement.allocate(seeker_, arrival_);
    if (from_ring && queued_ != nullptr) queued_->place(client, arrival_, victim);
    // Others may have moved their pins ahead of the look at every buffer, or hold two for a moment.
    if (!victim && (client.checking() || ++failed_sweeps == failed_sweeps_max))
      throw PoolExhausted();
    if (!victim) {
      cpu::sleep_for(millisecond);
      continue;
    }
    if (ring != nullptr) ring->fill_slot(victim.buffer);
    remember_pin(victim.buffer);

    const bool is_dirty = (victim.state & dirty) != 0;
    if (is_dirty && from_ring && ring->rejects_dirty()) {
      ring->fill_slot(no_buffer);
    } else if (!is_dirty || clean_victim(victim.buffer)) {
      if (from_ring) client.count(pool.statistics.ring_reuses);
      return victim;
    }
    put_back(victim.buffer);
  }
}

[[gnu::noinline]] void BufferUser::put_back(BufferId buffer) {
  if (queued_ != nullptr) queued_->put_back(client, arrival_, buffer);
  unpin(buffer);
}

// A freelist is only a hint, but a policy's queues are exact, and so change under the pin.
[[gnu::noinline]] void BufferUser::give_back_empty(BufferId buffer) {
  if (queued_ != nullptr) queued_->forget(client, buffer);
  unpin(buffer);
  if (queued_ == nullptr) pool.replacement.give_back(client, buffer);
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
  descriptors.unlock(
      client, buffer,
      (state & ~of_page) | (tag == PageTag::none ? 0 : tag_valid | first_usage_ * one_usage));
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
    give_back_empty(buffer);
    return true;
  }
  return false;
}

}  // namespace shmlab
