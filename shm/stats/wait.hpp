// Charges the time of a slow path to a lock or wait event, and shows the outside what the process
// is waiting for. An inner wait pauses the one around it, so no time is counted twice.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

class Wait {
 public:
  // The id carries the mode that is wanted. Marks the current acquisition as contended.
  Wait(Client& client, LockId lock_in_mode);
  Wait(Client& client, EventId event) : Wait(client, LockId(event)) {}
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;
  ~Wait();

  void count_spins(uint64_t spins) const { event_.spins.add(spins); }
  void count_sleep() const { event_.sleeps.add(1); }

 private:
  Nanoseconds switch_to(uint64_t lock_bits, bool waiting) const;  // Gives the time.

  const Client& client_;
  ProcStats& stats_;
  EventStats& event_;
  uint64_t outer_lock_bits_;
  bool outer_waiting_;
  Phase began_in_;
  Nanoseconds began_at_;
};

}  // namespace shmlab
