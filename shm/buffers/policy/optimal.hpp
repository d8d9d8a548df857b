// The bound for a trace (Belady, IBM Systems Journal, 1966): evict the page whose next request is
// furthest away. Only a lone client can know that, and it works its victims out before it starts.
#pragma once

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

struct OptimalPolicy : Policy {
  static Evictee evict(const PolicyQueues& queues, const Arrival& arrival) {
    ensure(arrival.foreseen != no_buffer, "a miss was not foreseen");
    return {queues.claim(arrival.foreseen)};
  }
};

}  // namespace shmlab
