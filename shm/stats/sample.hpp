// The statistics of some processes at one moment, read from outside without stopping them.
#pragma once

#include <vector>

#include "config/wire/trial.hpp"
#include "shm/core/proc_stats.hpp"

namespace shmlab {

struct Sample {
  struct Event {
    uint64_t acquires = 0;
    uint64_t contended = 0;
    uint64_t spins = 0;
    uint64_t sleeps = 0;
    uint64_t waiters = 0;  // At this moment.
    Nanoseconds wait_ns = 0;
    Nanoseconds spinlock_wait_ns = 0;

    // An acquisition that was being waited for at `before` counts too, as its wait does.
    LockUse since(const Event& before, const std::string& name) const;
  };

  Sample() = default;
  Sample(const Catalog& catalog, Nanoseconds at);

  // A wait that is still going on counts up to `time`, so that it falls in the right window.
  void add(const ProcStats& stats, bool is_client = false);

  Nanoseconds time = 0;
  std::vector<uint64_t> ops;  // For each process, in the order added.
  std::vector<uint64_t> counters;
  std::vector<uint64_t> maxima;
  std::vector<Event> events;
  std::vector<Event> client_events;  // The clients' part of those.
};

}  // namespace shmlab
