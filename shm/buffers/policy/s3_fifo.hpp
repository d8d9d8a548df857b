// S3-FIFO (Yang, Zhang, Qiu, Yue and Rashmi, SOSP 2023). A new page has a tenth of the pool in
// which to be hit twice. In the rest, each hit buys one more trip through the queue, up to three.
#pragma once

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

struct S3FifoPolicy : Policy {
  static constexpr QueueId small = QueueId::first;
  static constexpr QueueId main = QueueId::second;
  static constexpr uint32_t usage_limit = 3;

  static uint32_t ghost_count(uint32_t buffer_count) {
    return static_cast<uint32_t>(uint64_t{buffer_count} * 9 / 10);
  }

  static Evictee evict(const PolicyQueues& queues, const Arrival& /*arrival*/) {
    const uint32_t size = queues.buffer_count();
    return either(
        queues.length(main) <= size - size / 10,
        [&] {
          return Evictee{search(queues, small, {.spared_from = 2, .cost = usage_limit}),
                         QueueId::first_ghosts};
        },
        [&] { return Evictee{search(queues, main, {.spared_from = 1, .cost = 1})}; });
  }

 private:
  // From the old end. A page that is spared goes to Main's young end.
  static Victim search(const PolicyQueues& queues, QueueId queue, PolicyQueues::Ageing ageing) {
    for (NodeId at = queues.oldest(queue); at != no_node;) {
      const auto [outcome, state] = queues.examine(at, ageing);
      if (outcome == Examined::Outcome::claimed) return {at, state};
      const NodeId next = queues.younger(at);
      const bool is_spared = outcome == Examined::Outcome::aged;
      if (is_spared) queues.move_to_young_end(at, main);
      if (next != no_node || !is_spared || queue != main) at = next;  // Else it is next itself.
    }
    return {};
  }
};

}  // namespace shmlab
