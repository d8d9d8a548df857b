// WRONG: the copy is left out and nothing takes its place. A hint that lands between the checksum
// and the device's read stores a page that can never be read again.
#pragma once

#include "shm/hints/strategies/defaults.hpp"

namespace shmlab {

struct NoCopyHints : HintDefaults {
  static constexpr bool holds_hints_back = false;
};

}  // namespace shmlab
