// The flag, taken once for a whole page. An index scan meets tuples singly, and gains nothing.
#pragma once

#include "shm/hints/strategies/flag.hpp"

namespace shmlab {

struct FlagBatchHints : FlagHints {
  static constexpr bool batches = true;
};

}  // namespace shmlab
