// LISTEN, UNLISTEN and reading, for a backend that listens to one channel at a time.
#pragma once

#include "shm/notify/queue.hpp"

namespace shmlab::notify {

struct Notification {
  DatabaseId database;
  ProcNumber sender;
  std::string_view channel;
  std::string_view payload;
  uint64_t stamp;
  Nanoseconds delay;  // From its commit until its page was copied out.
};

class Listener {
 public:
  using Deliver = std::function<void(const Notification&)>;
  Listener(const Queue& queue, Client& client, DatabaseId database, Deliver deliver);

  // The text must last until unlisten().
  void listen(std::string_view channel);
  void unlisten();

  // Whether it has been told to read since it last asked. Senders set its latch as well.
  bool take_signal() const;
  // Delivers all that is due. Call it outside any transaction.
  void read();

  // Call when it has answered every signal of the transactions that ended before `reached`.
  void check_lag(Position reached) const;

 private:
  Slot& slot() const { return queue_.slots_[slot_]; }
  Position starting_position() const;
  bool moves_tail(const Progress& progress) const;
  bool read_page(Position& at, Position head);
  void deliver_entry(const EntryHeader& header, const char* texts, const Outcome& outcome,
                     Nanoseconds now) const;

  const Queue& queue_;
  Client& client_;
  DatabaseId database_;
  Deliver deliver_;
  std::string_view channel_;  // Empty until its LISTEN has committed.
  SlotNumber slot_ = no_slot;
  Snapshot snapshot_;
  std::vector<char> page_copy_;
};

}  // namespace shmlab::notify
