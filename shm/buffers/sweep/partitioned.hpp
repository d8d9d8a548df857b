// After the NUMA patch series: the pool is cut into `sweep-partitions` ranges, each with its own
// hand and counter on its own cache line. A process keeps to a home range on its node. Left at
// that, a busy node would churn its share of the pool while the rest lay idle. So every so many
// allocations the process looks at one other hand, and goes there for a while if it lags.
#pragma once

#include "shm/buffers/sweep/sweep.hpp"

namespace shmlab {

struct PartitionedSweep : Sweep {
  static constexpr bool has_ranges = true;
  static constexpr HandKind hand_kind = HandKind::wide;

  static Victim allocate(const BufferClock& clock, const Freelist& freelist, Seeker& seeker) {
    BufferClock::wake(seeker.client, clock.take_sleeping_bgwriter());
    spend_budget(clock, seeker);
    clock.count_allocation(seeker, seeker.range);
    if (const Victim victim = freelist.take(seeker.client)) return victim;
    return sweep_from_own_range(clock, seeker);
  }

  static Victim sweep(const BufferClock& clock, Seeker& seeker) {
    spend_budget(clock, seeker);
    return sweep_from_own_range(clock, seeker);
  }

 private:
  static constexpr uint32_t budget_max = 64;  // Makes the look at another hand's line rare.
  static constexpr double lag_allowed_passes = 0.125;

  static Victim sweep_from_own_range(const BufferClock& clock, Seeker& seeker) {
    Victim victim;
    for (uint32_t step = 0; step < clock.range_count() && !victim; ++step) {
      const uint32_t index = (seeker.range + step) % clock.range_count();
      const ClockRange range = clock.range(index);
      victim = clock.search(seeker, range.count, [&] {
        cpu::account(division_ns);
        return range.first +
               static_cast<BufferId>(clock.control(index).wide_hand.fetch_add(1) % range.count);
      });
    }
    return victim;
  }

  static void spend_budget(const BufferClock& clock, Seeker& seeker) {
    if (seeker.range_budget == 0) {
      const uint32_t home = home_range(clock, seeker.client);
      const uint32_t other = seeker.client.delay_random.below(clock.range_count());
      const bool lags = passes(clock, other) + lag_allowed_passes < passes(clock, home);
      seeker.range = lags ? other : home;
      seeker.range_budget = std::clamp(clock.range(home).count / 16, 1U, budget_max);
    }
    --seeker.range_budget;
  }

  // Relaxed here and below: these values only steer the choice of a range.
  static double passes(const BufferClock& clock, uint32_t index) {
    return static_cast<double>(clock.control(index).wide_hand.load(cpu::relaxed)) /
           clock.range(index).count;
  }

  static uint32_t home_range(const BufferClock& clock, const Client& client) {
    const uint32_t node = cpu::current_node();
    const uint32_t highest = clock.highest_node->load(cpu::relaxed);
    if (node > highest) clock.highest_node->store(node, cpu::relaxed);
    const uint32_t per_node = std::max(clock.range_count() / (std::max(node, highest) + 1), 1U);
    return (node * per_node + client.number() % per_node) % clock.range_count();
  }
};

}  // namespace shmlab
