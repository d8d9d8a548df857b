// The simulator's side of a hand-over, in the host's time.
#pragma once

#include <sched.h>

#include "config/base/descriptor.hpp"
#include "daemon/guest/protocol.h"

namespace shmlab::sim {

// A guest has left the runtime's reach, and does not come back.
struct LostGuest : RunError {
  using RunError::RunError;
};

// Returns when the guest hands over, or with false if its process has died. Throws LostGuest.
bool give_turn(GuestWorld& world, GuestMailbox& box);
// For a guest that has asked to exit. For a whole process, it returns when that has ended.
void let_go(GuestMailbox& box, bool is_process);

// Keeps this process, and all that it starts, on one CPU that no other simulator has claimed. Only
// one of them runs at a time, and waking another CPU takes longer than a turn.
class CpuClaim {
 public:
  CpuClaim();
  CpuClaim(const CpuClaim&) = delete;
  CpuClaim& operator=(const CpuClaim&) = delete;
  ~CpuClaim() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_ = {};
  Descriptor claim_;
};

}  // namespace shmlab::sim
