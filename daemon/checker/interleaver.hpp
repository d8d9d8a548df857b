// Runs a program's threads as fibers, one at a time, and notices when they can get no further.
//
// A thread that spins is set aside until memory changes. When only such threads are left, they take
// turns, so that a bounded spin runs out; if that changes nothing for long, they are deadlocked.
#pragma once

#include <deque>

#include "daemon/checker/crash_guard.hpp"
#include "daemon/checker/decisions.hpp"
#include "daemon/checker/program.hpp"
#include "daemon/sim/fiber.hpp"

namespace shmlab::checker {

enum class Ending : uint8_t { finished, broken, race, deadlock, livelock, crash, cut_short };

// Takes over the choice of who runs next.
class Dispatcher {
 public:
  virtual ~Dispatcher() = default;
  // It may also name an idle thread. no_thread ends the schedule.
  virtual ThreadId next(Point& point, ThreadSet runnable) = 0;
};

class Interleaver {
 public:
  Interleaver(Program& program, Decisions& decisions);

  Ending run(Dispatcher* dispatcher);
  // Frees what the threads own that run() left unfinished.
  void unwind();

  // The rest is for the running thread.
  Point& point() { return *point_; }
  ThreadId current() const { return point_->thread; }

  // Comes before each access that others could notice. Returns whether another thread ran.
  bool offer_turn(Site site) {
    ++point_->step;
    point_->ordinal = 0;
    if (std::exchange(has_new_turn_, false) || runnable_ == only(current())) return false;
    return contest_turn(site);
  }
  // Lets any thread run next, this one included, without that being a preemption.
  void share_turn();
  // Has the dispatcher choose who makes the next access.
  void pass_turn();
  // Until the word changes, or with none, until any does.
  void idle(const void* word);
  void sleep_on(const void* word, bool timed);
  ThreadSet wake(const void* word, uint32_t count);
  void note_change(const void* word) {
    ++change_count_;
    idle_rounds_ = 0;
    if (idle_ != 0) resume_idlers(word);
  }
  [[noreturn]] void end(Ending ending);

  uint64_t change_count() const { return change_count_; }
  ThreadSet unfinished() const { return runnable_ | idle_ | asleep_; }
  ThreadSet asleep() const { return asleep_; }
  bool sleeps_with_timeout(ThreadId thread) const { return threads_[thread].timed; }

 private:
  struct Thread {
    Point point;
    const void* awaited;
    bool timed;
  };

  static void on_crash(int signal_number);
  static void abandon_thread();
  sim::Context& live(ThreadId thread);
  bool contest_turn(Site site);
  void resume_idlers(const void* word);
  void block(ThreadSet& among, const void* word);
  sim::Context& successor();
  sim::Context& enter(ThreadId thread);
  void switch_to(sim::Context& from, sim::Context& next);

  static inline Interleaver* active_ = nullptr;  // While one of its threads runs.

  CrashGuard crash_guard_{on_crash};
  Program& program_;
  Decisions& decisions_;
  size_t thread_count_;
  std::array<Thread, threads_max + 1> threads_ = {};
  std::deque<sim::Context> fibers_;
  std::array<sim::Context*, threads_max> contexts_ = {};
  sim::Context home_;

  Dispatcher* dispatcher_ = nullptr;
  Point* point_ = nullptr;
  ThreadSet runnable_ = 0;
  ThreadSet idle_ = 0;
  ThreadSet asleep_ = 0;
  ThreadSet on_stack_ = 0;  // Started, and not yet returned.
  bool has_new_turn_ = false;
  bool unwinding_ = false;
  uint32_t contests_ = 0;
  uint32_t idle_rounds_ = 0;
  uint64_t change_count_ = 0;
  Ending ending_ = Ending::finished;
  std::exception_ptr error_;
};

}  // namespace shmlab::checker
