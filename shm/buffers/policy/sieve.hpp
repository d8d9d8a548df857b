// SIEVE (Zhang, Yang, Yue, Vigfusson and Rashmi, NSDI 2024). A hit sets a bit, and a hand clears
// them, as in a clock. But a new page joins the young end, and not the victim's place, so the hand
// soon reaches it.
#pragma once

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

struct SievePolicy : Policy {
  static constexpr uint32_t usage_limit = 1;

  static Evictee evict(const PolicyQueues& queues, const Arrival& /*arrival*/) {
    const uint32_t length = queues.length(QueueId::first);
    NodeId at = queues.hand();
    for (uint32_t pinned_in_a_row = 0; pinned_in_a_row < length; at = queues.younger(at)) {
      if (at == no_node) at = queues.oldest(QueueId::first);
      const auto [outcome, state] = queues.examine(at, {.spared_from = 1, .cost = 1});
      if (outcome == Examined::Outcome::claimed) {
        queues.set_hand(queues.younger(at));
        return {{at, state}};
      }
      pinned_in_a_row = outcome == Examined::Outcome::pinned ? pinned_in_a_row + 1 : 0;
    }
    return {};
  }
};

}  // namespace shmlab
