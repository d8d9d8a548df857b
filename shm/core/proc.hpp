// A process slot: what other processes touch in order to queue and wake its owner.
#pragma once

#include "shm/core/layout.hpp"
#include "shm/core/proc_stats.hpp"
#include "shm/core/semaphore.hpp"

namespace shmlab {

// Slot 0 is the supervisor's, which never waits, so 0 also means "nobody" and zeroed memory is an
// empty list. Background processes come next, then backends.
using ProcNumber = uint32_t;
constexpr ProcNumber no_proc = 0;

enum class LwWait : uint8_t { not_waiting, waiting, wake_pending };

struct LatchState {
  cpu::Atomic<uint32_t> is_set;
  cpu::Atomic<uint32_t> maybe_sleeping;
  SHMLAB_FIELDS(is_set, maybe_sleeping)
};

struct alignas(cpu::apart_bytes) Proc {
  cpu::Atomic<LwWait> lw_waiting;
  // These three are guarded by the wait list that the process is on, then owned by its waker.
  cpu::Plain<Mode> lw_mode;
  cpu::Plain<ProcNumber> lw_next;
  cpu::Plain<ProcNumber> lw_previous;
  Semaphore semaphore;
  alignas(cpu::line_bytes) LatchState latch;
  SHMLAB_FIELDS(lw_waiting, lw_mode, lw_next, lw_previous, semaphore, latch)
  SHMLAB_BITS(lw_waiting, {"waiting", uint8_t(LwWait::waiting)},
              {"wake_pending", uint8_t(LwWait::wake_pending)})
};

// The segment's strategies, by their positions in the registries.
struct LockStrategies {
  static constexpr uint8_t unlisted = UINT8_MAX;  // The workload uses no such lock.

  uint8_t spinlock;
  uint8_t lwlock;
  uint8_t latch;
};

// A process's view of all slots.
struct Procs {
  Array<Proc> slots;
  Array<ProcStats> stats;
  Records spinlock_areas;  // Each process's share of the chosen strategy, if that has one.
  Records lwlock_areas;
  LockStrategies strategies;
  ProcNumber first_backend = 0;

  ProcNumber count() const { return static_cast<ProcNumber>(slots.size()); }
};

}  // namespace shmlab
