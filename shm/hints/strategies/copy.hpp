// PostgreSQL up to 18 with checksums on: hints land at any time, so the flusher checksums and
// writes a private copy. It has one such buffer, and so one write in flight.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct CopyHints : HintDefaults {
  static constexpr WriteSource source = WriteSource::private_copy;
  static constexpr bool holds_hints_back = false;
};

}  // namespace shmlab
