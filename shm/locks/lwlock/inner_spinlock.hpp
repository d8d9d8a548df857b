// An LWLock strategy that declares `has_inner_spinlock` is followed in memory by a spinlock of the
// segment's strategy. It cannot be a member, because its size is only known at run time.
#pragma once

#include "shm/locks/spinlock.hpp"

namespace shmlab {

template <typename Strategy>
concept HasInnerSpinLock = Strategy::has_inner_spinlock;

template <typename Strategy>
constexpr size_t inner_spinlock_offset = round_up(sizeof(Strategy), alignof(uint64_t));

template <HasInnerSpinLock Strategy>
SpinLock inner_spinlock(Strategy* lock, LockId id) {
  return {reinterpret_cast<std::byte*>(lock) + inner_spinlock_offset<Strategy>,
          id.in(Mode::inner_spin)};
}

}  // namespace shmlab
