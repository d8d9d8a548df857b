// WRONG on purpose: the `signal` latch without the setter's fence. The setter can read "already
// set" while its work is still in its store buffer; the owner then resets, sees nothing and sleeps.
#pragma once

#include "shm/locks/latch/signal.hpp"

namespace shmlab {

struct UnfencedLatch : SignalLatch {
  static LatchSet set(LatchState& latch) {
    return raise_flag(latch) ? signal(latch) : LatchSet::already_set;
  }
};

}  // namespace shmlab
