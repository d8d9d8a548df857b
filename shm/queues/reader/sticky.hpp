// PostgreSQL's reader stays on a queue for as long as it gives tuples. A worker that can keep up
// with the leader therefore starves all the others.
#pragma once

#include "shm/queues/reader/lap.hpp"

namespace shmlab {

struct StickyReader : Lap {
  using Lap::Lap;

  Transfer next(Message& message) { return poll(message); }
};

}  // namespace shmlab
