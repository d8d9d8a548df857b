// The list of buffers that are probably unused, under any `freelist` strategy. A listed buffer can
// be hit or swept meanwhile, so it is tested again when it is popped.
#pragma once

#include "shm/buffers/clock.hpp"

namespace shmlab {

class Freelist {
 public:
  // `counted` keeps StrategyControl::free_count.
  Freelist(Layout& layout, const BufferClock& clock, bool counted);

  // Pops until it can claim a buffer, or the list is empty.
  Victim take(Client& client) const;
  // Does nothing to a buffer that is already listed.
  void push(Client& client, BufferId buffer) const;

  // For sweeps that hold the strategy lock anyway, if it is also the list's.
  bool under_strategy_lock() const { return under_strategy_lock_; }
  BufferId pop_locked() const;
  Victim claim_popped(Client& client, BufferId buffer) const;

  // Both may be stale.
  bool looks_empty() const;
  int32_t length() const;

  // The supervisor's. The buffers from `first` on start in the list, in order.
  void initialise(BufferId first) const;
  void check_at_rest(Violations& violations) const;

 private:
  const BufferClock& clock_;
  uint8_t strategy_;
  bool exists_ = false;
  bool under_strategy_lock_ = false;
  bool counted_;
  CounterId taken_;
};

}  // namespace shmlab
