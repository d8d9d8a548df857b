// Tom Lane's proposal of 2019, borrowed from the cache-invalidation queue: to move the tail, wake
// only the slowest listener, and let it wake the next when it has caught up. One that is stuck
// halts the chain, but the tail could not pass it anyway. New notifications are never chained, or
// that listener would hold up delivery to all.
#pragma once

#include "shm/notify/queue.hpp"

namespace shmlab::notify {

struct Chained {
  static constexpr Traits traits = {.bounds_lag = false};

  static void choose(const Queue& queue, Client& client, const Written& written, Targets& targets) {
    const Position head = queue.head();
    queue.for_each_listener(client, [&](Slot& slot) {
      if (slot.database.get() == written.database && slot.position.get() != head) {
        targets.push_back(slot.owner.get());
      }
    });
  }

  static bool sender_moves_tail(const Queue& /*queue*/, const Written& written,
                                const Targets& /*woken*/) {
    return written.end.pages_after(written.begin) > 0;
  }

  static bool reader_moves_tail(const Queue& /*queue*/, const Progress& progress) {
    return progress.was_pending;
  }

  // A reader that is still the slowest is waiting for a long transaction, and would wake itself
  // for ever. That transaction turns a page, so it starts the chain again.
  static Position find_tail(const Queue& queue, Client& client, Targets& laggards) {
    const auto [position, slot] = queue.slowest(client);
    if (queue.lags(position) && !slot->wakeup_pending.get() &&
        slot->owner.get() != client.number()) {
      slot->wakeup_pending.set(true);
      laggards.push_back(slot->owner.get());
    }
    return position;
  }
};

}  // namespace shmlab::notify
