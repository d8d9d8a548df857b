// Which process runs on which CPU: a plain version of Linux's fair scheduler. Each CPU runs the
// process that has had the least time. One that wakes goes to an idle CPU if there is any, and
// otherwise preempts a process that has had much more time than itself.
#pragma once

#include <deque>
#include <list>
#include <optional>

#include "daemon/model/store_buffer.hpp"
#include "daemon/sim/fiber.hpp"

namespace shmlab::sim {

enum class Doing : uint8_t { work, transfers, spinning, sleeping, waiting_for_cpu, nothing };
using TimeSplit = std::array<Ticks, 6>;  // By Doing.

struct Cpu;

struct Task {
  Ticks clock = 0;
  Cpu* cpu = nullptr;  // The one that it runs on, waits for, or last ran on.
  Doing doing = Doing::sleeping;
  Ticks doing_since = 0;
  TimeSplit spent = {};
  const Line* last_missed = nullptr;  // By a read, since its last barrier.

  uint32_t number = 0;
  bool pinned = false;
  Ticks fair_time = 0;  // Linux's vruntime; while asleep, relative to its CPU's.
  Ticks cpu_time = 0;   // Of the turns that have ended.
  uint64_t switches = 0;

  std::list<Task*>* sleeps_in = nullptr;
  std::list<Task*>::iterator place_in_sleepers;
  bool timed_out = false;

  Ticks stall_at = never;
  Ticks stall = 0;
  double stall_gap_ns = 0;
  std::function<void()> count_stall = {};
  Ticks resumed_at = 0;  // When it last got a CPU.

  Context context{default_stack_bytes};

  // Returns what it was doing.
  Doing turn_to(Doing next) {
    spent[static_cast<size_t>(doing)] += clock - doing_since;
    doing_since = clock;
    return std::exchange(doing, next);
  }
};

struct Cpu {
  Task* running = nullptr;
  Ticks interrupt_at = never;  // When the running process must next call the scheduler.
  bool interruptible = false;  // It is computing or spinning, so an interrupt cuts its wait short.
  bool preempting = false;
  uint32_t number;
  uint32_t core;
  Slot slot;
  StoreBuffer stores;

  Ticks stolen = 0;  // By interrupts, and not yet charged.
  Ticks turn_began = 0;
  Ticks fair_floor = 0;  // Follows the least fair_time of its processes, and never falls.
  std::vector<Task*> ready = {};
};

class RunQueues {
 public:
  RunQueues(const Hardware& hardware, Agenda& agenda, Caches& caches, size_t tasks_max);

  Cpu& cpu(uint32_t number) { return cpus_[number]; }
  std::span<Cpu> cpus() { return std::span(cpus_).first(hardware_.cpus); }
  std::deque<Task>& tasks() { return tasks_; }
  const std::deque<Task>& tasks() const { return tasks_; }

  Task& add(std::optional<uint32_t> pinned_to, Ticks time);

  // These take a running process off its CPU, at its own clock.
  void sleep(Task& task, Ticks until);
  void requeue(Task& task);
  void retire(Task& task) { hand_over(*task.cpu, task.clock); }

  void wake_at(Task& task, Ticks time);
  // The timer slot is due.
  void fire_timer(Ticks time);

  bool turn_is_over(const Task& task) const;
  void plan_interrupt(Cpu& cpu) const;
  void interrupt(Cpu& cpu, Ticks time);

 private:
  // Some of the numbers below a limit.
  class NumberSet {
   public:
    explicit NumberSet(uint32_t limit) : words_(limit / 64 + 1) {}
    void put(uint32_t number, bool present) {
      uint64_t& word = words_[number / 64];
      word = (word & ~(uint64_t{1} << number % 64)) | uint64_t{present} << number % 64;
    }
    // A member of the aligned group of `size` that holds `from`: the next one, going round.
    std::optional<uint32_t> near(uint32_t from, uint32_t size) const;

   private:
    std::optional<uint32_t> first_in(uint32_t begin, uint32_t end) const;
    std::vector<uint64_t> words_;
  };

  Cpu& choose_cpu(const Task& task);
  void make_ready(Task& task, Cpu& cpu, Ticks time);
  void start(Cpu& cpu, Task& task, Ticks time);
  void hand_over(Cpu& cpu, Ticks time);
  Task* take_ready(Cpu& from, bool movable_only);
  void note_state(const Cpu& cpu);
  void raise_floor(Cpu& cpu, Ticks time) const;
  Ticks turn_end(const Cpu& cpu) const;
  void set_timer(const Task& task, Ticks time);

  const Hardware& hardware_;
  Agenda& agenda_;
  std::vector<Cpu> cpus_;
  std::deque<Task> tasks_;
  Tournament<16> timers_;  // By task, in whole nanoseconds.
  NumberSet idle_;
  NumberSet on_idle_core_;
  NumberSet crowded_;  // CPUs at which a process waits that may run elsewhere.
};

}  // namespace shmlab::sim
