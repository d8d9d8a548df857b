// The one queue that serves all databases: its shared state, its locks and the work on its tail.
// Sender and Listener are a process's two ways in. README.md gives the rules.
#pragma once

#include "shm/locks/spinlock.hpp"
#include "shm/notify/channel_index.hpp"
#include "shm/notify/commit_lock.hpp"
#include "shm/notify/pages.hpp"
#include "shm/notify/settings.hpp"
#include "shm/procarray/procarray.hpp"

namespace shmlab::notify {

// What a strategy asks of the queue, besides whom to wake and when to move the tail.
struct Traits {
  bool split_locks = false;    // Senders have a lock of their own, and leave the readers' alone.
  bool channel_index = false;  // Listeners enter their channel in it.
  bool bounds_lag = true;      // Each commit wakes all who are `cleanup-pages` or more behind.
};

// A transaction's stretch of the queue.
struct Written {
  DatabaseId database = no_database;
  Position begin;
  Position end;
  std::vector<ChannelKey> channels;  // Only with a channel index.
};

// A listener that has just stored a new position, or is leaving.
struct Progress {
  Position from;
  bool was_pending;
};

using Targets = std::vector<ProcNumber>;  // Chosen under a lock, and woken after it.

struct Slowest {
  Position position;     // The head, if nobody is behind it.
  Slot* slot = nullptr;  // The first that is there.
};

class Queue : public Part {
 public:
  explicit Queue(Segment& segment);

  CounterId exclusive_acquires() const { return exclusive_acquires_; }
  CounterId slots_visited() const { return slots_visited_; }

  // For strategies, under the lock that they are called with.
  Position head() const { return control_->head.get(); }
  Position tail() const { return control_->tail.get(); }
  uint64_t cleanup_pages() const { return cleanup_pages_; }
  bool lags(Position position) const { return head().pages_after(position) >= cleanup_pages_; }
  Slowest slowest(Client& client) const;
  // `visit` takes a Slot&, and may return false to end the scan.
  template <typename Visit>
  void for_each_listener(Client& client, Visit visit) const;
  template <typename Visit>
  void for_each_listener_of(Client& client, ChannelKey channel, Visit visit) const {
    channels_.for_each_listener(channel, [&](SlotNumber number) {
      client.count(slots_visited_);
      visit(slots_[number]);
    });
  }

  void initialise(const PageInput& input) override;
  void check_at_rest(Violations& violations) const override;
  void describe(Figures& figures) const override;

 private:
  friend class Listener;
  friend class Sender;

  struct Control {
    cpu::Plain<Position> head;       // The next free position.
    cpu::Plain<Position> tail;       // At or before every listener.
    cpu::Plain<uint64_t> stop_page;  // The oldest that is kept. Changed under the tail lock too.
    cpu::Plain<Nanoseconds> next_warning_at;
    SHMLAB_FIELDS(head, tail, stop_page, next_warning_at)
  };
  // The one running transaction that has entries. Only checks read this.
  struct OpenTransaction {
    cpu::Observed<DatabaseId> database;
    cpu::Observed<uint64_t> first_entry_byte;
  };
  struct alignas(cpu::line_bytes) Signal {
    cpu::Atomic<bool> raised;
    SHMLAB_FIELDS(raised)
  };

  LwLock queue_lock() const { return queue_lock_[0]; }
  LwLock senders_lock() const { return traits_.split_locks ? write_lock_[0] : queue_lock(); }
  void lock_exclusive(Client& client, LwLock lock) const;
  void lock_out_all(Client& client) const;
  void admit_all(Client& client) const;
  // With split locks, readers hold no lock that keeps the head still.
  Position head_for_reader(Client& client) const;
  void publish_head(Client& client, Position head) const;

  void scan(Client& client, const SlotVisitor& visit) const;
  SlotNumber take_slot(const Client& client) const;
  void give_back_slot(SlotNumber number) const;

  // These are called with no lock held.
  void wake(Client& client, const Targets& targets) const;
  void move_tail(Client& client) const;
  void delete_pages_before(Client& client, uint64_t page) const;

  const ProcArray& procarray_;
  uint8_t strategy_;
  uint8_t slots_strategy_;
  Traits traits_;
  uint64_t cleanup_pages_;
  ProcNumber first_backend_;

  LwLocks queue_lock_;
  LwLocks tail_lock_;
  LwLocks write_lock_;   // Only with split locks.
  SpinLocks head_lock_;  // Likewise.
  CommitLock commit_lock_;
  Control* control_;
  OpenTransaction* open_;
  SlotArray slots_;
  ChannelIndex channels_;
  Array<Signal> signals_;  // By process number.
  Pages pages_;

  CounterId exclusive_acquires_;
  CounterId slots_visited_;
  CounterId signals_sent_;
  CounterId tail_scans_;
  CounterId pages_deleted_;
  CounterId fillers_;
  CounterId fill_warnings_;
  MaximumId queue_bytes_max_;
};

template <typename Visit>
void Queue::for_each_listener(Client& client, Visit visit) const {
  scan(client, [&visit](Slot& slot) {
    if constexpr (std::is_void_v<decltype(visit(slot))>) {
      visit(slot);
      return true;
    } else {
      return visit(slot);
    }
  });
}

}  // namespace shmlab::notify
