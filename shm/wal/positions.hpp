// What PostgreSQL 17 changed in the way that WAL's positions are shared.
#pragma once

namespace shmlab {

struct LockedWalPositions {
  static constexpr bool atomic = false;
};

struct AtomicWalPositions {
  static constexpr bool atomic = true;
};

}  // namespace shmlab
