// PostgreSQL 13 to 18: a listener of another database sleeps until it is `cleanup-pages` behind.
// Readers never move the tail. A sender does, when it brings the head to a multiple of those pages.
#pragma once

#include "shm/notify/strategy/broadcast.hpp"

namespace shmlab::notify {

struct Lazy : Broadcast {
  static void choose(const Queue& queue, Client& client, const Written& written, Targets& targets) {
    const Position head = queue.head();
    queue.for_each_listener(client, [&](Slot& slot) {
      const Position at = slot.position.get();
      const bool due = slot.database.get() == written.database
                           ? at != head
                           : head.pages_after(at) >= queue.cleanup_pages();
      if (due) targets.push_back(slot.owner.get());
    });
  }

  static bool sender_moves_tail(const Queue& queue, const Written& written,
                                const Targets& /*woken*/) {
    const uint64_t step = queue.cleanup_pages();
    return written.end.page() / step != written.begin.page() / step;
  }

  static bool reader_moves_tail(const Queue& /*queue*/, const Progress& /*progress*/) {
    return false;
  }
};

}  // namespace shmlab::notify
