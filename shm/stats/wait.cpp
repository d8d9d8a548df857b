#include "shm/stats/wait.hpp"

namespace shmlab {

Wait::Wait(Client& client, LockId lock_in_mode)
    : client_(client),
      stats_(client.stats()),
      event_(client.stats_of(lock_in_mode)),
      outer_lock_bits_(stats_.waiting_for.get()),
      outer_waiting_(stats_.waiting_since.get() != ProcStats::not_waiting),
      began_in_(client.phase().peek()) {
  if (event_.last_contended.get() != event_.acquires.get()) {
    event_.last_contended.set(event_.acquires.get());
    event_.contended.add(1);
  }
  began_at_ = switch_to(lock_in_mode.bits(), true);
}

Wait::~Wait() {
  const Nanoseconds length = switch_to(outer_lock_bits_, outer_waiting_) - began_at_;
  if (length > stats_.longest_wait.get() && began_in_ != Phase::starting &&
      client_.has_met_window(began_in_)) {
    stats_.longest_wait.set(length);
  }
}

Nanoseconds Wait::switch_to(uint64_t lock_bits, bool waiting) const {
  const Nanoseconds now = cpu::now() + 1;
  if (const Nanoseconds since = stats_.waiting_since.get(); since != ProcStats::not_waiting) {
    const LockId ending = LockId::from_bits(stats_.waiting_for.get());
    EventStats& event = stats_.events[ending.event()];
    // Cleared first: an observer that adds the open wait to the total must not count it twice.
    stats_.waiting_since.set(ProcStats::not_waiting);
    event.wait_ns.add(now - since);
    if (ending.mode() == Mode::inner_spin) event.spinlock_wait_ns.add(now - since);
    client_.log({.lock = ending, .kind = TimelineEvent::Kind::wait_ended});
  }
  stats_.waiting_for.set(lock_bits);
  if (!waiting) return now;
  stats_.waiting_since.set(now);
  client_.log({.lock = LockId::from_bits(lock_bits), .kind = TimelineEvent::Kind::wait_began});
  return now;
}

}  // namespace shmlab
