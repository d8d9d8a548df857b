// The second patch of 2019, on top of the first: wake other databases only when the head has left
// the tail's page. The herd remains, once a page.
#pragma once

#include "shm/notify/strategy/tail_per_page.hpp"

namespace shmlab::notify {

struct SameDatabase : TailPerPage {
  static void choose(const Queue& queue, Client& client, const Written& written, Targets& targets) {
    const Position head = queue.head();
    const bool everybody = head.pages_after(queue.tail()) > 0;
    queue.for_each_listener(client, [&](Slot& slot) {
      if ((everybody || slot.database.get() == written.database) && slot.position.get() != head) {
        targets.push_back(slot.owner.get());
      }
    });
  }
};

}  // namespace shmlab::notify
