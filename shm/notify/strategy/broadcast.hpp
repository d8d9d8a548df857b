// Up to PostgreSQL 12: a commit wakes every listener, and a reader that was at the tail tries to
// move it. When all are caught up, all are at the tail, so each of them takes the lock exclusive
// and scans the slots, and only the last one gains anything.
#pragma once

#include "shm/notify/queue.hpp"

namespace shmlab::notify {

struct Broadcast {
  static constexpr Traits traits = {};

  static void choose(const Queue& queue, Client& client, const Written& /*written*/,
                     Targets& targets) {
    const Position head = queue.head();
    queue.for_each_listener(client, [&](Slot& slot) {
      if (slot.position.get() != head) targets.push_back(slot.owner.get());
    });
  }

  static bool sender_moves_tail(const Queue& /*queue*/, const Written& /*written*/,
                                const Targets& woken) {
    return woken.empty();
  }

  static bool reader_moves_tail(const Queue& queue, const Progress& progress) {
    return progress.from == queue.tail();
  }

  static Position find_tail(const Queue& queue, Client& client, Targets& /*laggards*/) {
    return queue.slowest(client).position;
  }
};

}  // namespace shmlab::notify
