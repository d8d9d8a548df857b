// 2Q (Johnson and Shasha, VLDB 1994). A new page waits in a FIFO, where hits count for nothing.
// Only one that is asked for again soon after it has left earns a place in the LRU.
#pragma once

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

struct TwoQueuesPolicy : Policy {
  static constexpr QueueId in = QueueId::first;
  static constexpr QueueId main = QueueId::second;

  static uint32_t ghost_count(uint32_t buffer_count) { return buffer_count / 2; }

  static std::optional<QueueId> hit_moves(QueueId from) {
    return from == main ? std::optional(main) : std::nullopt;
  }

  static Evictee evict(const PolicyQueues& queues, const Arrival& /*arrival*/) {
    return either(
        queues.length(in) > queues.buffer_count() / 4,
        [&] {
          return Evictee{queues.claim_oldest(in), QueueId::first_ghosts};
        },
        [&] { return Evictee{queues.claim_oldest(main)}; });
  }
};

}  // namespace shmlab
