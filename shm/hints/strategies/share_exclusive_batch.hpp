// PostgreSQL 19 in full: a scan of a whole page asks for share-exclusive mode once, and marks the
// page dirty once.
#pragma once

#include "shm/hints/strategies/share_exclusive.hpp"

namespace shmlab {

struct ShareExclusiveBatchHints : ShareExclusiveHints {
  static constexpr bool batches = true;
};

}  // namespace shmlab
