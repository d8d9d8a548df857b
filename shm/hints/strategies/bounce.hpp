// The copy, made fit for asynchronous writes: each write in flight has a buffer from a shared pool.
// The content lock is released once the copy is made.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct BounceHints : HintDefaults {
  static constexpr WriteSource source = WriteSource::bounce_buffer;
  static constexpr bool holds_hints_back = false;
};

}  // namespace shmlab
