// Pages leave in the order in which they came. A hit writes nothing but its pin.
#pragma once

#include "shm/buffers/policy/policy.hpp"

namespace shmlab {

struct FifoPolicy : Policy {
  static Evictee evict(const PolicyQueues& queues, const Arrival& /*arrival*/) {
    return {queues.claim_oldest(QueueId::first)};
  }
};

}  // namespace shmlab
