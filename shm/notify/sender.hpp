// NOTIFY, and the commit that publishes it. A transaction is: begin, notify..., lock, append,
// commit or abort, finish. The caller flushes its WAL before commit(), with the commit lock held.
#pragma once

#include <span>

#include "shm/notify/queue.hpp"

namespace shmlab::notify {

// A queue that is filling up, and the listener that holds its tail back.
struct Backlog {
  enum Level : uint8_t { none, half_full, full };
  Level level = Level::none;
  ProcNumber slowest = no_proc;
};

class Sender {
 public:
  Sender(const Queue& queue, Client& client) : queue_(queue), client_(client) {}

  void begin(DatabaseId database);
  // Returns false for a repeat, which is dropped. The texts must last until finish().
  bool notify(std::string_view channel, std::string_view payload);
  // Takes an XID and the commit lock.
  void lock();
  // Returns false if the queue is full, and the transaction must abort.
  bool append();
  // Listeners are handed these stamps, one for each notification. None may be zero.
  void commit(std::span<const uint64_t> stamps);
  void abort() { end_transaction({}); }
  // Releases the commit lock, wakes listeners and sees to the tail.
  Backlog finish();

  const Written& written() const { return written_; }

 private:
  struct Pending {
    std::string_view channel;
    std::string_view payload;
    bool operator==(const Pending&) const = default;
  };

  bool all_appended() const { return outcomes_.size() == pending_.size(); }
  bool check_room();
  void append_page();
  void write_entry(Frame& frame, const Pending& pending, uint32_t bytes);
  void end_transaction(std::span<const uint64_t> stamps);
  void signal_listeners();
  void make_room();

  const Queue& queue_;
  Client& client_;
  Xid xid_ = no_xid;
  bool committed_ = false;
  std::vector<Pending> pending_;
  std::vector<cpu::Plain<Outcome>*> outcomes_;  // Of the entries appended so far.
  Written written_;
  Targets targets_;
  Backlog backlog_;
};

}  // namespace shmlab::notify
