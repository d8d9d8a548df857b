// When a bias towards readers pays. Time earns credit, and each revocation spends a multiple of
// what it took; a lock in debt goes without its bias until the debt has passed. All of it is one
// time stamp: the moment at which the credit is, was or will be zero. Relaxed: it is only a
// heuristic.
#pragma once

#include "shm/core/client.hpp"

namespace shmlab {

class BiasBudget {
 public:
  SHMLAB_FIELDS(even_at_)

  // Call on each unbiased read. A lock earns its bias when two sampled reads come close together,
  // so the many locks that are seldom read never get one. `reads` is the process's own count.
  bool favours_bias(Client& client, cpu::Observed<uint32_t>& reads) {
    if (client.checking()) return client.delay_random.below(4) != 0;  // Its runs are too short.
    reads.add(1);
    return reads.get() % reads_per_sample == 0 && sample(client, reads);
  }

  // Returns whether the bias is still worth having.
  bool pay_for_revocation(Client& client, Nanoseconds began, bool interrupted_everyone) {
    if (client.checking()) return client.delay_random.below(2) != 0;
    const Nanoseconds now = cpu::now();
    const Nanoseconds cost = std::min(now - began, cost_max);
    // Readers that answer at once are busy, and gain much; a heavy fence also costs bystanders.
    const Nanoseconds left =
        std::min(credit(now), credit_max) - cost * (interrupted_everyone ? 20 : 3);
    set_credit(now, left >= 0 ? left : left - rest_min - 30 * cost);
    return left >= 0;
  }

 private:
  static constexpr uint32_t reads_per_sample = 64;
  static constexpr Nanoseconds close_together = 200 * microsecond;
  static constexpr Nanoseconds credit_max = 300 * microsecond;  // Rides out a burst of writes.
  static constexpr Nanoseconds rest_min = 50 * microsecond;
  static constexpr Nanoseconds cost_max = 200 * microsecond;  // More means that we lost the CPU.
  static constexpr Nanoseconds debt_max = 100 * cost_max;
  static constexpr int tick_bits = 4;  // The stamp counts 16 ns, and wraps after a minute.

  [[gnu::noinline]] bool sample(Client& client, cpu::Observed<uint32_t>& reads) {
    // A fixed period would always fall on the same lock of a repeated sequence.
    reads.add(client.delay_random.below(reads_per_sample / 4));
    const Nanoseconds now = cpu::now();
    const Nanoseconds saved = credit(now);
    if (saved > close_together) set_credit(now, 0);
    return saved >= 0 && saved <= close_together;
  }

  Nanoseconds credit(Nanoseconds now) const {
    const auto ticks = static_cast<uint32_t>(now >> tick_bits) - even_at_.load(cpu::relaxed);
    const Nanoseconds saved = Nanoseconds{static_cast<int32_t>(ticks)} * (1 << tick_bits);
    return saved < -debt_max ? credit_max : saved;  // An impossible debt is a wrapped stamp.
  }
  void set_credit(Nanoseconds now, Nanoseconds saved) {
    even_at_.store(static_cast<uint32_t>((now - saved) >> tick_bits), cpu::relaxed);
  }

  cpu::Atomic<uint32_t> even_at_;
};

}  // namespace shmlab
