// One process's private state. It is handed to everything that the process calls, never kept in a
// global, because the simulator runs all clients in one address space.
#pragma once

#include "shm/core/draws.hpp"
#include "shm/core/ensure.hpp"
#include "shm/core/proc.hpp"
#include "shm/core/timeline.hpp"

namespace shmlab {

class Client;
class Histogram;

enum class Phase : uint32_t { starting, warming_up, measuring, stopping };

// What differs between engines in the life of a process.
class Host {
 public:
  virtual ~Host() = default;
  // Returns once every process of the run has called it and the phase has left `starting`.
  virtual void wait_for_start(Client& client) = 0;
  // The process has just noticed that the measured window is open.
  virtual void window_opened() {}
  // Its work is done. May tell the supervisor, and wait until the window has closed.
  virtual void wait_for_end(Client& /*client*/) {}
};

class Client {
 public:
  struct Setup {
    const Procs& procs;
    ProcNumber number;
    const Settings& settings;  // Must outlive the client.
    uint64_t seed;
    const cpu::Atomic<Phase>& phase;
    Host& host;
    Histogram* histograms = nullptr;  // One for each of the catalog's, or none.
    std::span<TimelineEvent> timeline = {};
  };
  explicit Client(const Setup& setup);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  ProcNumber number() const { return number_; }
  const Procs& procs() const { return procs_; }
  Proc& proc(ProcNumber number) const { return procs_.slots[number]; }
  Proc& self() const { return proc(number_); }
  ProcStats& stats() const { return *stats_; }
  // Under the checker, code may keep shadow state in Observed words and test it.
  bool checking() const { return checking_; }

  // Call once, after set-up that must not be measured. A Pacer does it for its process.
  void start();
  // Call before clean-up that must not be measured. Whatever other processes need in order to
  // finish their own work must come first.
  void finish_work();

  // False once the run is over. A process without a Pacer polls this.
  bool running() { return (phase_->peek() == phase_seen_ || notice_phase()) && !stopped_; }
  bool measuring() const { return phase_->peek() == Phase::measuring; }
  const cpu::Atomic<Phase>& phase() const { return *phase_; }
  // Sleeps until the clock reads `time`, which may be cpu::forever. Returns false, at once, when
  // the run is over.
  bool sleep_until(Nanoseconds time);

  [[gnu::always_inline]] void count(CounterId id, uint64_t amount = 1) const {
    stats_->counters[static_cast<size_t>(id)].add(amount);
  }
  // These two ignore what happens outside the measured window.
  void raise(MaximumId id, uint64_t value) const;
  void record(HistogramId id, int64_t value, uint64_t weight = 1) const;
  // For a time that has just ended, which counts in full if any of it was in the window. Otherwise
  // the longest waits would be the ones left out: a starved process gets in when the others stop.
  void record_wait(HistogramId id, Nanoseconds length, Phase began = Phase::measuring,
                   uint64_t weight = 1) const;
  bool has_met_window(Phase began) const {
    return began <= Phase::measuring && phase_->peek() >= Phase::measuring;
  }

  // The value of a strategy's own setting. After the first time it costs a few instructions.
  template <typename SettingType>
  typename SettingType::Read tuned(const Tuning<SettingType>& tuning) {
    for (const auto& [known, value] : tunings_) {
      if (known == &tuning) return tuning.read(value);
    }
    return tuning.read(look_up(tuning));
  }

  // Fails the run, but lets it go on to its end. Use fail() or ensure() where it cannot.
  void report_violation(std::string_view kind, std::string_view message) const;

  EventStats& stats_of(LockId lock) const { return stats_->events[lock.event()]; }

  // The list of held locks, which tells the daemon what a dead or stalled process held.
  [[gnu::always_inline]] void note_held(LockId lock_in_mode) const {
    const uint32_t count = stats_->held_count.get();
    if (count >= held_fast_max_) [[unlikely]] {
      note_held_slowly(lock_in_mode);
    }
    stats_->held[count].set(lock_in_mode.bits());
    stats_->held_count.set(count + 1);
  }
  // Takes the newest entry for the lock off the list, and returns the mode in which it was held.
  [[gnu::always_inline]] Mode note_released(LockId lock) const {
    const uint32_t last = stats_->held_count.get() - 1;
    if (last < held_fast_max_) [[likely]] {
      const LockId newest = LockId::from_bits(stats_->held[last].get());
      if (newest.in(lock.mode()) == lock) [[likely]] {
        stats_->held_count.set(last);
        return newest.mode();
      }
    }
    return note_released_slowly(lock);
  }

  // For slow paths. These do nothing unless the run keeps a timeline.
  void log(const TimelineEvent& event) const {
    if (timeline_.enabled()) timeline_.add(event, phase_->peek() >= Phase::measuring);
  }
  void log_wake(ProcNumber sleeper) const {
    log({.kind = TimelineEvent::Kind::woke, .other = sleeper});
  }

  Draws random;
  Draws delay_random;  // For back-off, so that contention does not change the work that is drawn.
  const uint8_t spinlock_strategy;
  const uint8_t lwlock_strategy;
  const uint8_t latch_strategy;
  std::byte* const lwlock_area;  // Its own record of Procs::lwlock_areas.
  uint32_t spins_per_delay = 100;

 private:
  bool notice_phase();
  [[gnu::cold]] const Value& look_up(const Setting& tuning);
  [[gnu::cold]] void note_held_slowly(LockId lock_in_mode) const;
  [[gnu::cold]] Mode note_released_slowly(LockId lock) const;

  ProcStats* stats_;
  // With a timeline this is 0, so the test for room in the list also diverts every hold to the log.
  uint32_t held_fast_max_;
  const cpu::Atomic<Phase>* phase_;
  Phase phase_seen_ = Phase::starting;
  bool stopped_ = false;
  bool checking_;
  ProcNumber number_;
  Procs procs_;
  Host* host_;
  Histogram* histograms_;
  mutable TimelineLog timeline_;
  const Settings& settings_;
  std::vector<std::pair<const Setting*, Value>> tunings_;
};

}  // namespace shmlab
