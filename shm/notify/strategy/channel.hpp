// PostgreSQL 19: wake only the listeners of the channels that were notified. Any other listener
// that stands just before the transaction's entries has nothing to read in them, so the sender
// moves it past them while it sleeps.
#pragma once

#include "shm/notify/strategy/lazy.hpp"

namespace shmlab::notify {

struct ByChannel : Lazy {
  static constexpr Traits traits = {.channel_index = true, .bounds_lag = false};

  static void choose(const Queue& queue, Client& client, const Written& written, Targets& targets) {
    const Position head = queue.head();
    const auto pick = [&](Slot& slot) {
      slot.wakeup_pending.set(true);
      targets.push_back(slot.owner.get());
    };
    for (const ChannelKey channel : written.channels) {
      queue.for_each_listener_of(client, channel, [&](Slot& slot) {
        if (!slot.wakeup_pending.get() && slot.position.get() != head) pick(slot);
      });
    }
    queue.for_each_listener(client, [&](Slot& slot) {
      if (slot.wakeup_pending.get() || slot.advancing.get()) return;
      const Position at = slot.position.get();
      if (written.begin <= at && at < written.end) {
        slot.position.set(written.end);
      } else if (head.pages_after(at) >= queue.cleanup_pages()) {
        pick(slot);
      }
    });
  }
};

}  // namespace shmlab::notify
