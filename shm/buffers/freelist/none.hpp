// PostgreSQL 19 has no freelist. Unused buffers have a usage count of 0, so the sweep finds them.
#pragma once

#include "shm/buffers/clock.hpp"

namespace shmlab {

struct NoFreelist {
  static constexpr bool exists = false;
  static constexpr bool waits_for_lock = false;

  static BufferId pop(const BufferClock& /*clock*/, Client& /*client*/) { return no_buffer; }
  static bool push(const BufferClock& /*clock*/, Client& /*client*/, BufferId /*buffer*/) {
    return false;
  }
};

}  // namespace shmlab
