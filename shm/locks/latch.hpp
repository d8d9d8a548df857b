// Each process has one latch. Anyone may set it; only its owner resets it and waits. Sets merge.
// The setter publishes its work first. The owner loops: reset, look for work, wait.
#pragma once

#include "shm/core/client.hpp"
#include "shm/locks/settings.hpp"

namespace shmlab {

enum class LatchSet : uint8_t {
  already_set,
  set,        // Without entering the kernel.
  signalled,  // It made the system call, but the owner was not asleep.
  woke_owner,
};

LatchSet set_latch(Client& client, ProcNumber owner);
void reset_latch(Client& client);
// Returns false if the time ran out first. The wait is charged to `event`.
bool wait_latch(Client& client, EventId event, Nanoseconds timeout = cpu::forever);
bool wait_latch(Client& client, LockId lock_in_mode, Nanoseconds timeout = cpu::forever);

}  // namespace shmlab
