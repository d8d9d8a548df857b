// How long flushers wait before they may write a page. A starved flusher's last wait is its longest
// and ends only when the run does, which Client::record() would ignore; here it counts.
#pragma once

#include "shm/core/client.hpp"
#include "shm/core/histogram.hpp"
#include "shm/core/part.hpp"

namespace shmlab {

class FlushWaits {
 public:
  FlushWaits(Layout& layout, uint32_t flusher_count);

  struct Began {
    Nanoseconds time;
    Phase phase;
  };
  static Began begin(const Client& client) {
    return {cpu::exact_now() + cpu::clock_cost(), client.phase().peek()};
  }
  // `cut_short`: the scanners stopped meanwhile.
  void end(const Client& client, uint32_t flusher, Began began, bool cut_short) const;

  void summarise(Trial& trial) const;

 private:
  struct alignas(cpu::apart_bytes) Waits {
    Histogram histogram;
    cpu::Observed<Nanoseconds> total;
    cpu::Observed<Nanoseconds> cut_short;
  };

  Array<Waits> waits_;
};

}  // namespace shmlab
