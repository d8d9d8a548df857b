// One process's waits, holds and wake-ups, in order, from the opening of the measured window until
// its log is full.
#pragma once

#include <span>

#include "shm/core/proc_stats.hpp"

namespace shmlab {

struct TimelineEvent {
  enum class Kind : uint32_t { none, acquired, released, wait_began, wait_ended, woke };

  Nanoseconds time;
  LockId lock;
  Kind kind;
  uint32_t other;  // The process that was woken.
};

class TimelineLog {
 public:
  explicit TimelineLog(std::span<TimelineEvent> zeroed) : events_(zeroed) {}

  bool enabled() const { return !events_.empty(); }

  // Before the window only the latest event is kept, in case it begins a wait that lasts into it.
  void add(TimelineEvent event, bool window_open) {
    if (next_ == events_.size()) return;
    event.time = cpu::now();
    if (window_open && next_ == 0 && events_[0].kind != TimelineEvent::Kind::none) ++next_;
    events_[next_] = event;
    if (window_open) ++next_;
  }

 private:
  std::span<TimelineEvent> events_;
  size_t next_ = 0;
};

}  // namespace shmlab
