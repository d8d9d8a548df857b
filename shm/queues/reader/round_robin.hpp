// One tuple from each queue in turn, as before commit bc7fcab5e36. It is fair, but with a queue
// that frees space message by message, it wakes a blocked worker for each tuple.
#pragma once

#include "shm/queues/reader/lap.hpp"

namespace shmlab {

struct RoundRobinReader : Lap {
  using Lap::Lap;

  Transfer next(Message& message) {
    const Transfer result = poll(message);
    if (result == Transfer::done) move_on();
    return result;
  }
};

}  // namespace shmlab
