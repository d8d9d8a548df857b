// Rafia Sabih's patch of May 2017, on the spinlock queue of its time: the worker fills a private
// queue, and touches the shared one only when that is full. So it also learns late of a detach.
#pragma once

#include "shm/queues/queue/spinlock.hpp"
#include "shm/queues/staging.hpp"

namespace shmlab {

struct LocalQueue : SpinlockQueue {
  using Sender = StagingSender<EagerWriter<UnderSpinlock>, Holding::until_full>;
};

}  // namespace shmlab
