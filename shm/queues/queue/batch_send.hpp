// While the receiver has something to read, the sender holds messages back. When it finds the ring
// empty it sends them all at once. A held message waits for the next send, however late that is.
#pragma once

#include "shm/queues/queue/rw_barrier.hpp"
#include "shm/queues/staging.hpp"

namespace shmlab {

struct BatchSendQueue : RwBarrierQueue {
  using Sender = StagingSender<EagerWriter<AcquireRelease>, Holding::while_ring_has_some>;
};

}  // namespace shmlab
