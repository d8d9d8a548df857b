// The cpu interface in the simulator: every call goes to the current virtual CPU.
#pragma once

#include "shm/cpu/virtual_cpu.hpp"

// Every access is a call here anyway, so inlining the rest would only slow the build.
#define SHMLAB_FLATTEN

namespace shmlab::cpu::simulated {

using sim::current_cpu;
using sim::Site;

constexpr bool inlining_pays = false;

template <typename Bits>
sim::Word word_at(const Bits* word) {
  return {const_cast<Bits*>(word), sizeof(Bits)};
}

template <typename Bits>
Bits load(const Bits* word, Order order, Site site) {
  return static_cast<Bits>(current_cpu->load(word_at(word), order, site));
}

template <typename Bits>
Bits guess(const Bits* word, Site site) {
  return static_cast<Bits>(current_cpu->guess(word_at(word), site));
}

template <typename Bits>
void store(Bits* word, Bits value, Order order, Site site) {
  current_cpu->store(word_at(word), value, order, site);
}

template <Update kind, typename Bits>
Bits update(Bits* word, Bits operand, Order order, Site site) {
  return static_cast<Bits>(current_cpu->update(word_at(word), kind, operand, order, site));
}

template <typename Bits>
bool compare_exchange(Bits* word, Bits& expected, Bits desired, Order order, Site site) {
  const Bits wanted = expected;
  expected =
      static_cast<Bits>(current_cpu->compare_exchange(word_at(word), wanted, desired, order, site));
  return expected == wanted;
}

template <typename Bits>
uint32_t spin_while_equal(const Bits* word, Bits& value, uint32_t max_spins, Site site) {
  uint64_t wide = value;
  const uint32_t spins = current_cpu->spin_while_equal(word_at(word), wide, max_spins, site);
  value = static_cast<Bits>(wide);
  return spins;
}

inline void touch(const void* shared, size_t bytes, Access access, Site site) {
  current_cpu->touch(shared, bytes, access, site);
}
inline WaitResult wait(const uint32_t* word, uint32_t expected, Nanoseconds timeout, Site site) {
  return current_cpu->wait(word_at(word), expected, timeout, site);
}
inline uint32_t wake(uint32_t* word, uint32_t count, Site site) {
  return current_cpu->wake(word_at(word), count, site);
}
inline void prefetch(const void* shared) { current_cpu->prefetch(shared); }
inline void prefetch_for_write(const void* shared) { current_cpu->prefetch_for_write(shared); }
inline void fence(Order order, Site site) { current_cpu->fence(order, site); }
inline void light_fence(Site site) { current_cpu->light_fence(site); }
inline void heavy_fence(Site site) { current_cpu->heavy_fence(site); }
inline void start_over(Site site) { current_cpu->start_over(site); }
inline void begin_traceless() { current_cpu->begin_traceless(); }
inline void end_traceless() { current_cpu->end_traceless(); }
inline uint64_t drawn(uint64_t outcome, uint64_t count) {
  return current_cpu->drawn(outcome, count);
}
inline void pause(Site site) { current_cpu->pause(site); }
inline void yield(Site site) { current_cpu->yield(site); }
inline void sleep_for(Nanoseconds time, Site site) { current_cpu->sleep_for(time, site); }
inline void compute(Nanoseconds time) { current_cpu->compute(time); }
inline void account(Nanoseconds time) { current_cpu->compute(time); }
inline Nanoseconds now() { return current_cpu->now(); }
inline Nanoseconds exact_now() { return now(); }
inline Nanoseconds clock_cost() { return 0; }
inline uint32_t current_node() { return current_cpu->current_node(); }

}  // namespace shmlab::cpu::simulated

namespace shmlab::cpu {
namespace backend = simulated;
}
