// The third patch of 2019, on top of the other two: give up the scan at the first listener that is
// still on the tail's page, since that one will try in its turn. The thread does not state the
// patch's exact test, so this one is ours.
#pragma once

#include "shm/notify/strategy/same_db.hpp"

namespace shmlab::notify {

struct EarlyExit : SameDatabase {
  static Position find_tail(const Queue& queue, Client& client, Targets& /*laggards*/) {
    const Position tail = queue.tail();
    Position slowest = queue.head();
    queue.for_each_listener(client, [&](Slot& slot) {
      const Position at = slot.position.get();
      const bool holds_tail = at.page() == tail.page();
      slowest = holds_tail ? tail : std::min(slowest, at);
      return !holds_tail;
    });
    return slowest;
  }
};

}  // namespace shmlab::notify
