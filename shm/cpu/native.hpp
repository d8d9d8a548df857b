// The cpu interface on the real machine.
#pragma once

#include "shm/cpu/order.hpp"

// Marks a hot function, into which all that it calls is to be inlined.
#define SHMLAB_FLATTEN [[gnu::flatten]]

namespace shmlab::cpu::native {

constexpr bool inlining_pays = true;

struct Site {
  static constexpr Site current() { return {}; }
};

// Measured once by the daemon and adopted by every process on its segment, so that all agree.
struct Calibration {
  uint64_t tick_origin;
  double ns_per_tick;
  double steps_per_ns;  // Of the loop in compute().
  Nanoseconds clock_cost;
};
inline Calibration calibration;
Calibration calibrate();

// Each process must call this before it relies on light_fence(); fork passes it on.
void register_for_heavy_fences();

template <typename Bits>
[[gnu::always_inline]] inline Bits load(const Bits* word, Order order, Site /*site*/) {
  return __atomic_load_n(word, static_cast<int>(order));
}

template <typename Bits>
[[gnu::always_inline]] inline void store(Bits* word, Bits value, Order order, Site /*site*/) {
  __atomic_store_n(word, value, static_cast<int>(order));
}

template <Update kind, typename Bits>
[[gnu::always_inline]] inline Bits update(Bits* word, Bits operand, Order order, Site /*site*/) {
  const int model = static_cast<int>(order);
  if constexpr (kind == Update::exchange) return __atomic_exchange_n(word, operand, model);
  if constexpr (kind == Update::add) return __atomic_fetch_add(word, operand, model);
  if constexpr (kind == Update::bit_or) return __atomic_fetch_or(word, operand, model);
  if constexpr (kind == Update::bit_and) return __atomic_fetch_and(word, operand, model);
}

template <typename Bits>
[[gnu::always_inline]] inline bool compare_exchange(Bits* word, Bits& expected, Bits desired,
                                                    Order order, Site /*site*/) {
  return std::atomic_ref(*word).compare_exchange_strong(expected, desired, order);
}

[[gnu::always_inline]] inline void fence(Order order, Site /*site*/) {
  std::atomic_thread_fence(order);
}
inline void light_fence(Site /*site*/) { std::atomic_signal_fence(seq_cst); }
void heavy_fence(Site site);

inline void touch(const void* /*shared*/, size_t /*bytes*/, Access /*access*/, Site /*site*/) {}
inline void account(Nanoseconds /*time*/) {}
inline void prefetch(const void* shared) { __builtin_prefetch(shared); }

#if defined(__x86_64__)
constexpr const char* clock_source = "tsc";  // The kernel's name for what ticks() reads.
inline void pause(Site /*site*/) { __builtin_ia32_pause(); }
inline void drain_pipeline() { __builtin_ia32_lfence(); }
inline uint64_t ticks() { return __builtin_ia32_rdtsc(); }
// The builtin gives a read prefetch unless the whole build targets a newer CPU.
inline void prefetch_for_write(const void* shared) { asm("prefetchw (%0)" : : "r"(shared)); }
#elif defined(__aarch64__)
constexpr const char* clock_source = "arch_sys_counter";
inline void pause(Site /*site*/) { asm volatile("isb"); }
inline void prefetch_for_write(const void* shared) { __builtin_prefetch(shared, 1); }
inline void drain_pipeline() { asm volatile("isb" : : : "memory"); }
inline uint64_t ticks() {
  uint64_t count = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(count));
  return count;
}
#else
#error "shmlab runs natively on x86-64 and AArch64"
#endif

template <typename Bits>
uint32_t spin_while_equal(const Bits* word, Bits& value, uint32_t max_spins, Site site) {
  const Bits before = value;
  uint32_t spins = 0;
  while (value == before && spins < max_spins) {
    pause(site);
    ++spins;
    value = load(word, relaxed, site);  // Relaxed: spinning promises no order.
  }
  return spins;
}

// The cycle counter costs a third of the kernel's clock, which matters when a wait ends with a
// lock held.
inline Nanoseconds now() {
  const auto elapsed = static_cast<int64_t>(ticks() - calibration.tick_origin);
  return static_cast<Nanoseconds>(static_cast<double>(elapsed) * calibration.ns_per_tick);
}
Nanoseconds exact_now();
inline Nanoseconds clock_cost() { return calibration.clock_cost; }

WaitResult wait(const uint32_t* word, uint32_t expected, Nanoseconds timeout, Site site);
uint32_t wake(uint32_t* word, uint32_t count, Site site);
void yield(Site site);
void sleep_for(Nanoseconds time, Site site);
void compute(Nanoseconds time);
uint32_t current_node();

template <typename Bits>
[[gnu::always_inline]] inline Bits guess(const Bits* word, Site site) {
  return load(word, relaxed, site);  // Relaxed: a CAS confirms it.
}
inline void start_over(Site /*site*/) {}
inline void begin_traceless() {}
inline void end_traceless() {}
inline uint64_t drawn(uint64_t outcome, uint64_t /*count*/) { return outcome; }

}  // namespace shmlab::cpu::native

namespace shmlab::cpu {
namespace backend = native;
}
