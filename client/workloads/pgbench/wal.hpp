// Group commit. Whoever gets WALWriteLock flushes for everyone who has committed so far. The others
// wait for the lock to be free without taking it, and then usually find their work done.
#pragma once

#include "shm/locks/lwlock.hpp"
#include "shm/stats/io_time.hpp"

namespace shmlab {

class WalFlusher {
 public:
  WalFlusher(Layout& layout, Nanoseconds flush_time)
      : flush_time_(flush_time),
        inserted_(layout.one<cpu::Atomic<uint64_t>>("WalInserted")),
        flushed_(layout.one<cpu::Atomic<uint64_t>>("WalFlushed")),
        write_lock_(layout, "WALWrite"),
        sync_(layout.catalog().wait_event("WalSync")),
        flushes_(layout.catalog().counter({"wal_flushes", Better::less})) {}

  // With no time to a flush, commits are asynchronous.
  void commit(Client& client) const {
    const uint64_t record = inserted_->fetch_add(1) + 1;
    if (flush_time_ == 0 && !client.checking()) return;
    while (flushed_->load() < record) {
      if (!write_lock_[0].acquire_or_wait(client)) continue;
      if (flushed_->load() < record) {
        const uint64_t covered = inserted_->load();
        spend_io_time(client, sync_, flush_time_);
        flushed_->store(covered);
        client.count(flushes_);
      }
      write_lock_[0].release(client);
    }
  }

  uint64_t commits_at_rest() const { return inserted_->peek(); }

 private:
  Nanoseconds flush_time_;
  cpu::Atomic<uint64_t>* inserted_;
  cpu::Atomic<uint64_t>* flushed_;
  LwLocks write_lock_;
  EventId sync_;
  CounterId flushes_;
};

}  // namespace shmlab
