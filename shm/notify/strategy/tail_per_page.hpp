// The first patch of 2019: leave the tail alone while it is on the head's page. Everybody is still
// woken. The tail may now trail the slowest listener, so "was I at the tail" compares pages.
#pragma once

#include "shm/notify/strategy/broadcast.hpp"

namespace shmlab::notify {

struct TailPerPage : Broadcast {
  static bool sender_moves_tail(const Queue& /*queue*/, const Written& written,
                                const Targets& woken) {
    return woken.empty() && written.end.pages_after(written.begin) > 0;
  }

  static bool reader_moves_tail(const Queue& queue, const Progress& progress) {
    const uint64_t tail_page = queue.tail().page();
    return progress.from.page() == tail_page && queue.head().page() != tail_page;
  }
};

}  // namespace shmlab::notify
