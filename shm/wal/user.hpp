// One process's way into WAL, with its private copies of how far that is written and flushed.
#pragma once

#include "shm/wal/wal.hpp"

namespace shmlab {

class WalUser {
 public:
  WalUser(const Wal& log, Client& own_client, Nanoseconds time_to_sync)
      : wal(log),
        client(own_client),
        sync_time(time_to_sync),
        lock_index_(client.number() % wal.insert_lock_count()) {}

  const Wal& wal;
  Client& client;
  Nanoseconds sync_time;

  // Returns the record's end.
  WalPosition insert(uint32_t bytes);
  // Returns once the log is durable up to `end`, by this process's doing or another's.
  void flush(WalPosition end);
  bool is_flushed(WalPosition end);
  // Leaves the flush of a commit record to the WAL writer.
  void flush_later(WalPosition end);

  // The WAL writer's.
  enum class Round : uint8_t { idle, wrote, synced };
  Round write_in_background(bool sync_is_due);
  void prepare_free_buffers();

 private:
  // In insertion.cpp.
  void copy(const WalRecord& record);
  WalWord* find_buffer(WalPosition position);
  void prepare_buffers(WalPage last);
  void prepare_buffer(WalPage page);
  WalPosition end_of_page_replaced_by(WalPage page) const;
  void lock_mapping() const;
  void unlock_mapping() const;

  // In flushing.cpp.
  WalPosition wait_for_insertions(WalPosition target);
  WalPosition reserved() const;
  void write(WalPosition end, bool sync);
  void hand_to_device(WalPosition end) const;
  void load_results();
  void refresh();
  // Calls `visit` on the requests under their lock, and refreshes.
  template <typename Visit>
  void with_requests(Visit visit) {
    wal.info_lock[0].acquire(client);
    visit(*wal.requests);
    if (!wal.has_atomic_positions) load_results();
    wal.info_lock[0].release(client);
    if (wal.has_atomic_positions) load_results();
  }
  static void raise(cpu::Plain<WalPosition>& position, WalPosition to) {
    if (position.get() < to) position.set(to);
  }

  uint32_t lock_index_;
  WalPage last_page_ = 0;
  WalPosition written_ = no_wal_position;
  WalPosition flushed_ = no_wal_position;
};

}  // namespace shmlab
