// One process's way into the buffer pool: PostgreSQL's bufmgr.c, with its private pin counts.
//
//   const BufferId buffer = user.read(tag);
//   user.lock(buffer, Mode::shared);
//   ...
//   user.unlock(buffer);
//   user.unpin(buffer);
#pragma once

#include "shm/buffers/pool.hpp"
#include "shm/buffers/ring.hpp"

namespace shmlab {

struct IoTimes {
  Nanoseconds read = 0;
  Nanoseconds write = 0;
};

struct PoolExhausted : Broken {
  PoolExhausted() : Broken("no-unpinned-buffers", "no unpinned buffers available") {}
};

class BufferUser {
 public:
  enum class Io : uint8_t { read, write };

  BufferUser(const BufferPool& buffer_pool, Client& own_client, IoTimes times)
      : pool(buffer_pool),
        descriptors(pool.descriptors),
        client(own_client),
        io_times(times),
        queued_(pool.replacement.queued()),
        first_usage_(queued_ != nullptr ? 0 : 1),
        usage_limit_(queued_ != nullptr ? queued_->usage_limit() : usage_count_max),
        seeker_(pool.replacement.seeker(client)) {}

  const BufferPool& pool;
  const Descriptors& descriptors;
  Client& client;
  IoTimes io_times;
  std::span<const BufferId> foreseen_victims;  // Of the misses to come, for `--policy optimal`.

  uint32_t usage_limit() const { return usage_limit_; }

  // Returns the page's buffer, pinned and valid. Throws PoolExhausted, having pinned nothing.
  BufferId read(PageTag tag, BufferRing* ring = nullptr);
  void unpin(BufferId buffer);
  // The same two without a call, for those that include user_hit.hpp.
  template <typename LwStrategy>
  BufferId read_as(PageKey key, BufferRing* ring);
  void unpin_inline(BufferId buffer);

  void lock(BufferId buffer, Mode mode) { descriptors.content_lock(buffer).acquire(client, mode); }
  void unlock(BufferId buffer) { descriptors.content_lock(buffer).release(client); }
  // Locks it exclusively once nobody else has it pinned. Only one process may wait for that, so
  // this gives false, with no lock, if another already does.
  bool lock_for_cleanup(BufferId buffer);

  // Under a content lock: fails the run unless the buffer holds this page.
  void verify(BufferId buffer, PageTag tag) const {
    const cpu::Plain<PageTag>& contents = descriptors[buffer].contents;
    // A real page is not in its descriptor's cache line, so the model must not see this read.
    if ((client.checking() ? contents.get() : contents.peek()) != tag) wrong_page(buffer, tag);
  }
  // Under the exclusive content lock: changes the page and marks it dirty.
  void modify(BufferId buffer);
  // Writes a pinned buffer if it is dirty. The caller holds its content lock, at least shared.
  void flush(BufferId buffer, Writer writer);
  // Forgets the page, written or not, and frees its buffer. False if it is absent or stays pinned.
  bool drop(PageTag tag);

  // The steps of I/O on a pinned buffer. start_io() gives false if the work is already done. It
  // waits while any flag of `busy` is set; whoever clears one must broadcast on io_condition().
  bool start_io(BufferId buffer, Io io, BufferState busy = buffer_state::io_in_progress);
  void clear_just_dirtied(BufferId buffer);
  // A write leaves the buffer dirty if it was dirtied again since clear_just_dirtied().
  void finish_io(BufferId buffer, Io io);
  void wait_io(BufferId buffer, BufferState busy = buffer_state::io_in_progress);

  // With its header locked in `state`. It leaves the usage count alone.
  void pin_and_unlock(BufferId buffer, BufferState state);

  // The rest is for `alloc` strategies.

  struct Pinned {
    BufferId buffer = no_buffer;  // no_buffer: start the request again.
    bool valid = false;
  };
  // Pins what the mapping table gave for `tag`, and then unlocks the partition.
  Pinned pin_mapped(PageTag tag, BufferId buffer, uint32_t partition, const BufferRing* ring);
  // A pinned buffer that nobody else had pinned, and that was clean a moment ago.
  Victim take_victim(BufferRing* ring);
  // These unpin a victim that is not used after all: as it was taken, or emptied.
  void put_back(BufferId buffer);
  void give_back_empty(BufferId buffer);
  // With the header locked in `state`: whether the victim is still clean and the caller's alone.
  bool still_evictable(BufferId buffer, BufferState state) const {
    return (state & buffer_state::dirty) == 0 && descriptors.pin_count(client, buffer, state) == 1;
  }
  // Gives the victim a new tag or none, and unlocks its header.
  void retag_and_unlock(BufferId buffer, BufferState state, PageTag tag);

 private:
  struct PrivatePin {
    BufferId buffer;
    uint32_t count;
  };

  PrivatePin* private_pin(BufferId buffer) {
    for (uint32_t index = pin_count_; index-- > 0;) {
      if (pins_[index].buffer == buffer) return &pins_[index];
    }
    return nullptr;
  }
  void remember_pin(BufferId buffer) {
    client.note_held(LockId(pool.statistics.pin, buffer));  // Which also bounds their number.
    pins_[pin_count_++] = {buffer, 1};
  }

  // A ring's requests leave no trace in the policy, which is the point of a ring.
  void count_hit(BufferId buffer, PageTag tag, const BufferRing* ring) {
    client.count(pool.statistics.hits);
    if (queued_ != nullptr && ring == nullptr) [[unlikely]]
      queued_->hit(client, buffer, tag);
  }

  template <typename LwStrategy>
  Pinned try_to_pin(PageKey key, BufferRing* ring);
  template <typename Unlock>
  Pinned pin_found(PageTag tag, BufferId buffer, const BufferRing* ring, bool has_locks,
                   Unlock unlock_partition);
  Pinned allocate(PageKey key, BufferRing* ring);
  // `buffer` is pinned and was not valid, or is no_buffer after a race.
  BufferId finish_read(PageKey key, BufferId buffer, BufferRing* ring);
  Pinned pin_unlocked(PageTag tag, BufferId buffer, uint32_t usage_limit);
  Pinned pin_after_races(PageKey key, BufferRing* ring);
  void read_in(BufferId buffer, PageTag tag);
  bool clean_victim(BufferId buffer);
  uint32_t unwritten_changes(BufferId buffer) const;
  void set_unwritten_changes(BufferId buffer, uint32_t count) const;
  [[noreturn]] void wrong_page(BufferId buffer, PageTag tag) const;

  const QueuedPolicy* queued_;
  uint32_t first_usage_;  // Of a new page.
  uint32_t usage_limit_;
  Arrival arrival_;
  Seeker seeker_;
  uint32_t pin_count_ = 0;
  std::array<PrivatePin, ProcStats::held_max> pins_;
};

}  // namespace shmlab
