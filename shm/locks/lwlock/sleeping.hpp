// How a process sleeps on any of PostgreSQL's LWLocks, and how it is woken. There is no hand-off:
// a woken process competes again. Handing over would idle the lock for a whole context switch.
#pragma once

#include "shm/stats/wait.hpp"

namespace shmlab {

// Sleeps on the process's semaphore until `released()`. Posts that were meant for another use of
// the semaphore are put back.
template <typename Released>
void sleep_until_released(Client& client, const Wait& wait, Released released) {
  wait.count_sleep();
  Semaphore& semaphore = client.self().semaphore;
  uint32_t extra_posts = 0;
  for (semaphore.take(); !released(); semaphore.take()) ++extra_posts;
  for (; extra_posts > 0; --extra_posts) semaphore.post();
}

inline void sleep_until_woken(Client& client, const Wait& wait) {
  sleep_until_released(client, wait, [&] {
    // Pairs with the release in wake_chain(): the waker has finished with our link.
    return client.self().lw_waiting.load(cpu::acquire) == LwWait::not_waiting;
  });
}

// Call with the wait list locked, just before joining it.
inline void prepare_to_wait(Client& client, Mode mode) {
  Proc& self = client.self();
  ensure(self.lw_waiting.peek() == LwWait::not_waiting, "queued on two locks at once");
  self.lw_waiting.store(LwWait::waiting, cpu::relaxed);  // Relaxed: the list's lock publishes it.
  self.lw_mode.set(mode);
}

// Wakes the processes of a private chain. Call with the wait list unlocked.
inline void wake_chain(Client& client, ProcNumber first) {
  for (ProcNumber number = first; number != no_proc;) {
    client.log_wake(number);
    Proc& proc = client.proc(number);
    number = proc.lw_next.get();
    proc.lw_next.set(no_proc);
    // Release: once it sees this, the process may queue elsewhere and overwrite its link.
    proc.lw_waiting.store(LwWait::not_waiting, cpu::release);
    proc.semaphore.post();
  }
}

}  // namespace shmlab
