// Both batching proposals of 2017 together.
#pragma once

#include "shm/queues/queue/batch_receive.hpp"
#include "shm/queues/queue/batch_send.hpp"

namespace shmlab {

struct BatchQueue : BatchSendQueue {
  using Receiver = BatchReceiveQueue::Receiver;
};

}  // namespace shmlab
