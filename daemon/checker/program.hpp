// What the checker runs: a few threads that share memory through the cpu interface.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "config/wire/trial.hpp"
#include "daemon/checker/state.hpp"

namespace shmlab::checker {

class Program {
 public:
  virtual ~Program() = default;

  virtual size_t thread_count() const = 0;
  // Puts shared memory back as it was at the start. The seed chooses the work.
  virtual void reset(uint64_t seed) = 0;
  // The whole life of a thread. Returning false ends the schedule, and violation() says why.
  virtual bool run(ThreadId thread) = 0;

  // The first broken invariant that a thread has seen in this schedule.
  virtual std::optional<Violation> violation() const { return std::nullopt; }
  // Called once every thread has finished.
  virtual std::optional<Violation> check_at_rest() { return std::nullopt; }
  // Rises as work gets done. While it stands still, the threads may be in a livelock.
  virtual uint64_t progress() const { return 0; }
  virtual uint64_t operations_done(ThreadId /*thread*/) const { return 0; }
  // Counts that it sums over schedules. A search that forks adds up those of its copies.
  virtual std::span<uint64_t> totals() { return {}; }
  // Adds all of shared memory but statistics. Without that, schedules are never joined.
  virtual bool describe(State& /*state*/) const { return false; }
  // Whether a timed wait on this word is meant to last its time.
  virtual bool is_timer(const void* /*word*/) const { return false; }
  virtual bool holds_a_lock(ThreadId /*thread*/) const { return false; }

  // For stories.
  virtual std::string thread_name(ThreadId thread) const {
    return "thread " + std::to_string(thread);
  }
  virtual std::string name_of(const void* /*address*/) const { return "memory"; }
  // Empty unless the bits of the word there have names.
  virtual std::string decoded(const void* /*address*/, uint64_t /*value*/) const { return {}; }
  virtual std::string legend() const { return {}; }
  virtual std::string activity(ThreadId /*thread*/) const { return {}; }
};

}  // namespace shmlab::checker
