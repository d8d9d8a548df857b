// All that an algorithm may ask of the machine. The build compiles every user of this header twice:
// against native.hpp, where it inlines to bare instructions, and against shm/cpu/simulated.hpp,
// where the model or the checker sees each call. README.md in this folder gives the rules.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "shm/cpu/order.hpp"
#include SHMLAB_CPU_BACKEND

namespace shmlab::cpu {

using backend::Site;  // The caller's source line; empty in the native build.

// Whether copies of a loop for each strategy run faster. It must never change what is done.
using backend::inlining_pays;

template <typename T>
struct Spun {
  T value;  // The last one read.
  uint32_t spins;
};

// A word that only one process writes, or that only the harness uses. No engine sees it: it costs
// nothing on the model and orders nothing under the checker. Never build an algorithm on it.
template <typename T>
class Observed {
 public:
  // Relaxed: an observer needs each word whole, not in any order.
  [[gnu::always_inline]] T get() const {
    T value;
    __atomic_load(&value_, &value, __ATOMIC_RELAXED);
    return value;
  }
  [[gnu::always_inline]] void set(T value) { __atomic_store(&value_, &value, __ATOMIC_RELAXED); }
  // For the one writer.
  [[gnu::always_inline]] void add(T amount) { set(static_cast<T>(get() + amount)); }

 private:
  T value_;
};

// An integer, bool or enumeration that processes use concurrently. Zeroed memory is a valid one.
template <typename T>
class Atomic {
  static_assert(std::is_integral_v<T> || std::is_enum_v<T>);
  using Bits = typename std::conditional_t<std::is_same_v<T, bool>, std::type_identity<uint8_t>,
                                           std::make_unsigned<T>>::type;

 public:
  [[gnu::always_inline]] T load(Order order = seq_cst, Site site = Site::current()) const {
    return static_cast<T>(backend::load(&bits_, order, site));
  }
  [[gnu::always_inline]] void store(T value, Order order = seq_cst, Site site = Site::current()) {
    backend::store(&bits_, static_cast<Bits>(value), order, site);
  }
  [[gnu::always_inline]] T exchange(T value, Order order = seq_cst, Site site = Site::current()) {
    return update<Update::exchange>(static_cast<Bits>(value), order, site);
  }
  [[gnu::always_inline]] T fetch_add(T amount, Order order = seq_cst, Site site = Site::current()) {
    return update<Update::add>(static_cast<Bits>(amount), order, site);
  }
  [[gnu::always_inline]] T fetch_sub(T amount, Order order = seq_cst, Site site = Site::current()) {
    return update<Update::add>(static_cast<Bits>(0 - static_cast<Bits>(amount)), order, site);
  }
  [[gnu::always_inline]] T fetch_or(T mask, Order order = seq_cst, Site site = Site::current()) {
    return update<Update::bit_or>(static_cast<Bits>(mask), order, site);
  }
  [[gnu::always_inline]] T fetch_and(T mask, Order order = seq_cst, Site site = Site::current()) {
    return update<Update::bit_and>(static_cast<Bits>(mask), order, site);
  }

  // Never fails spuriously. A failure is a load, and leaves the value found in `expected`.
  [[gnu::always_inline]] bool compare_exchange(T& expected, T desired, Order order = seq_cst,
                                               Site site = Site::current()) {
    auto found = static_cast<Bits>(expected);
    const bool swapped =
        backend::compare_exchange(&bits_, found, static_cast<Bits>(desired), order, site);
    expected = static_cast<T>(found);
    return swapped;
  }

  // Replaces the value with `next(value)` in a seq_cst CAS loop, and returns the value replaced.
  // `next` must have no effects, and `retried` may only count. Prefer it to a loop of your own: a
  // complete search takes this one as a single step.
  template <typename Next, typename Retried = void (*)()>
  [[gnu::always_inline]] T change(
      Next next, Retried retried = [] {}, Site site = Site::current()) {
    auto seen = static_cast<T>(backend::guess(&bits_, site));
    while (!compare_exchange(seen, next(seen), seq_cst, site)) retried();
    return seen;
  }

  // Polls with relaxed loads and a pause between them, until `done(value)` or `max_spins` pauses.
  // It orders nothing. Prefer it to a loop of your own: the model can park this one.
  template <typename Done>
  Spun<T> spin_until(Done done, uint32_t max_spins, Site site = Site::current()) const {
    auto bits = backend::load(&bits_, relaxed, site);
    uint32_t spins = 0;
    while (!done(static_cast<T>(bits)) && spins < max_spins) {
      spins += backend::spin_while_equal(&bits_, bits, max_spins - spins, site);
    }
    return {static_cast<T>(bits), spins};
  }

  // A futex. Sleeps if the word still holds `expected`; may return early, so test in a loop.
  WaitResult wait(T expected, Nanoseconds timeout = forever, Site site = Site::current()) const
    requires(sizeof(T) == 4)
  {
    return backend::wait(&bits_, static_cast<Bits>(expected), timeout, site);
  }
  // Returns the number of sleepers that it woke.
  uint32_t wake(uint32_t count = 1, Site site = Site::current())
    requires(sizeof(T) == 4)
  {
    return backend::wake(&bits_, count, site);
  }

  // Outside the schedule: for set-up, checks at rest and observers. Relaxed, as in Observed.
  // On the model it misses the caller's own store for as long as that is in the store buffer.
  T peek() const { return static_cast<T>(__atomic_load_n(&bits_, __ATOMIC_RELAXED)); }
  void init(T value) { __atomic_store_n(&bits_, static_cast<Bits>(value), __ATOMIC_RELAXED); }

 private:
  template <Update kind>
  [[gnu::always_inline]] T update(Bits operand, Order order, Site site) {
    return static_cast<T>(backend::update<kind>(&bits_, operand, order, site));
  }

  Bits bits_;
};

// Tells the engine that the caller is about to use shared bytes in place.
inline void touch(const void* shared, size_t bytes, Access access, Site site = Site::current()) {
  backend::touch(shared, bytes, access, site);
}

inline void read_bytes(void* to, const void* shared, size_t bytes, Site site = Site::current()) {
  backend::touch(shared, bytes, Access::read, site);
  std::memcpy(to, shared, bytes);
}

inline void write_bytes(void* shared, const void* from, size_t bytes, Site site = Site::current()) {
  backend::touch(shared, bytes, Access::write, site);
  std::memcpy(shared, from, bytes);
}

// Shared data that a lock or a hand-over guards. The checker reports any race on it.
template <typename T>
class Plain {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  T get(Site site = Site::current()) const {
    backend::touch(&value_, sizeof(T), Access::read, site);
    return value_;
  }
  void set(const T& value, Site site = Site::current()) {
    backend::touch(&value_, sizeof(T), Access::write, site);
    value_ = value;
  }

  // Outside the schedule: for set-up, checks at rest and observers.
  T peek() const { return value_; }
  void init(const T& value) { value_ = value; }

 private:
  T value_;
};

[[gnu::always_inline]] inline void fence(Order order = seq_cst, Site site = Site::current()) {
  backend::fence(order, site);
}

// An asymmetric pair: a light fence and a heavy one order like two full fences. The light one is
// free; the heavy one interrupts every running process.
inline void light_fence(Site site = Site::current()) { backend::light_fence(site); }
inline void heavy_fence(Site site = Site::current()) { backend::heavy_fence(site); }

// Starts fetching a line that the caller will soon use. Only a hint.
inline void prefetch(const void* shared) { backend::prefetch(shared); }
inline void prefetch_for_write(const void* shared) { backend::prefetch_for_write(shared); }

// Promises that the caller's last access was a failed attempt, which changed nothing, and that it
// will only wait and then make the same attempt again. A complete search skips such attempts.
inline void start_over(Site site = Site::current()) { backend::start_over(site); }

// Promises that whatever the rest of its scope reads, nothing of it stays in the process's private
// state, statistics aside. A complete search can then join schedules that differed only there.
class Traceless {
 public:
  Traceless() { backend::begin_traceless(); }
  Traceless(const Traceless&) = delete;
  Traceless& operator=(const Traceless&) = delete;
  ~Traceless() { backend::end_traceless(); }
};

// Gives `outcome`, which is one of `count` that could be drawn. A complete search tries each.
inline uint64_t drawn(uint64_t outcome, uint64_t count) { return backend::drawn(outcome, count); }

inline void pause(Site site = Site::current()) { backend::pause(site); }
inline void yield(Site site = Site::current()) { backend::yield(site); }
inline void sleep_for(Nanoseconds time, Site site = Site::current()) {
  backend::sleep_for(time, site);
}

// Private work that takes this much CPU time. Time spent descheduled does not count.
inline void compute(Nanoseconds time) {
  if (time > 0) backend::compute(time);
}

// Charges the model for private instructions that the native build really runs, such as a checksum
// or a division. Natively it does nothing.
inline void account(Nanoseconds time) { backend::account(time); }

// A clock that all processes of a segment share.
inline Nanoseconds now() { return backend::now(); }
// The same, but the CPU may not overlap the reading with the work on either side. Without that, an
// interval of under a microsecond comes out too short.
inline Nanoseconds exact_now() { return backend::exact_now(); }
// What two adjacent exact readings differ by.
inline Nanoseconds clock_cost() { return backend::clock_cost(); }

// The socket (NUMA node) that the caller is running on at the moment.
inline uint32_t current_node() { return backend::current_node(); }

}  // namespace shmlab::cpu
