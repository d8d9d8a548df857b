// PostgreSQL's policy since 8.1. It has no queues and no lock: `sweep` and `freelist` choose how
// it finds its victims.
#pragma once

namespace shmlab {

struct ClockPolicy {
  static constexpr bool has_queues = false;
};

}  // namespace shmlab
