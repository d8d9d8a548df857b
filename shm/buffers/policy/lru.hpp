// PostgreSQL's policy up to 7.4. Every hit takes the one lock, to move its page to the young end.
#pragma once

#include "shm/buffers/policy/fifo.hpp"

namespace shmlab {

struct LruPolicy : FifoPolicy {
  static std::optional<QueueId> hit_moves(QueueId /*from*/) { return QueueId::first; }
};

}  // namespace shmlab
