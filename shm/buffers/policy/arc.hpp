// ARC (Megiddo and Modha, FAST 2003). T1 holds the pages seen once and T2 the others. A miss on a
// ghost shows that its side was too short, and moves the target for T1's length that way.
#pragma once

#include <algorithm>

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

struct ArcPolicy : Policy {
  static constexpr QueueId t1 = QueueId::first;
  static constexpr QueueId t2 = QueueId::second;
  static constexpr QueueId b1 = QueueId::first_ghosts;
  static constexpr QueueId b2 = QueueId::second_ghosts;

  static uint32_t ghost_count(uint32_t buffer_count) { return buffer_count; }
  static std::optional<QueueId> hit_moves(QueueId /*from*/) { return t2; }

  static void meet_ghost(const PolicyQueues& queues, QueueId ghosts) {
    const double others = queues.length(ghosts == b1 ? b2 : b1);
    const double step = std::max(1.0, others / queues.length(ghosts));
    queues.set_target(std::clamp<double>(queues.target() + (ghosts == b1 ? step : -step), 0,
                                         queues.buffer_count()));
  }

  static Evictee evict(const PolicyQueues& queues, const Arrival& arrival) {
    const uint32_t size = queues.buffer_count();
    const uint32_t recent = queues.length(t1);
    if (!arrival.ghost) {
      if (recent == size) return {queues.claim_oldest(t1)};
      // The paper tests for equality. Here a drop can let T1 grow while the ghosts stay.
      if (recent + queues.length(b1) >= size) {
        queues.remove_ghost(queues.oldest(b1));
      } else if (queues.length(b1) + queues.length(b2) == size) {
        queues.remove_ghost(queues.oldest(b2));
      }
    }
    const double target = queues.target();
    return either(
        recent > target || (recent == target && arrival.ghost == b2),
        [&] {
          return Evictee{queues.claim_oldest(t1), b1};
        },
        [&] {
          return Evictee{queues.claim_oldest(t2), b2};
        });
  }
};

}  // namespace shmlab
