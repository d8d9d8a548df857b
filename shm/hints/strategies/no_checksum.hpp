// PostgreSQL up to 18 with checksums off: hints land at any time, and the shared page is written
// as it is. Any mix of old and new hints is a valid page, unless the filesystem keeps checksums.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct NoChecksumHints : HintDefaults {
  static constexpr bool checksums = false;
  static constexpr bool holds_hints_back = false;
};

}  // namespace shmlab
