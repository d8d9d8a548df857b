// The 2017 experiment with read and write barriers only, which cost nothing on x86. The one full
// barrier that is left for each message, on each side, is the latch's.
#pragma once

#include "shm/queues/ends.hpp"

namespace shmlab {

struct RwBarrierQueue : QueueDefaults {
  using Sender = FramedSender<EagerWriter<AcquireRelease>>;
  using Receiver = FramedReceiver<EagerReader<AcquireRelease>>;
};

}  // namespace shmlab
