// Martijn van Oosterhout's proposal of 2019: one lock for senders and one for readers, as the
// cache-invalidation queue has. He gave no details, so these follow that queue. A sender cannot see
// positions without stopping the readers, so it wakes its whole database, and leaves the laggards
// to the work on the tail, which takes both locks.
#pragma once

#include "shm/notify/strategy/lazy.hpp"

namespace shmlab::notify {

struct SplitLocks : Lazy {
  static constexpr Traits traits = {.split_locks = true, .bounds_lag = false};

  static void choose(const Queue& queue, Client& client, const Written& written, Targets& targets) {
    queue.for_each_listener(client, [&](Slot& slot) {
      if (slot.database.get() == written.database) targets.push_back(slot.owner.get());
    });
  }

  static Position find_tail(const Queue& queue, Client& client, Targets& laggards) {
    Position slowest = queue.head();
    queue.for_each_listener(client, [&](Slot& slot) {
      const Position at = slot.position.get();
      slowest = std::min(slowest, at);
      if (queue.lags(at)) laggards.push_back(slot.owner.get());
    });
    return slowest;
  }
};

}  // namespace shmlab::notify
