// The checker's virtual CPU: runs one schedule of a program under a memory model.
#pragma once

#include <map>
#include <memory>

#include "daemon/checker/interleaver.hpp"
#include "daemon/checker/memory.hpp"
#include "daemon/checker/novelty.hpp"
#include "daemon/checker/races.hpp"

namespace shmlab::checker {

constexpr uint32_t endless_spins = 100'000;  // A spin this long outlasts any preemption.

class Stepper;

class Execution final : public sim::VirtualCpu {
 public:
  using Barriers = std::map<uint32_t, Barrier>;  // By id.

  struct Options {
    Weakening weakening = {};
    Barriers* barriers = nullptr;  // Collects those that the schedule passes.
    bool tells_story = false;
    Stepping stepping = Stepping::free;
  };

  Execution(Program& program, Model model);
  ~Execution() override;

  std::optional<Violation> run(uint64_t seed, Chooser& chooser, const Options& options);

  Program& program() const { return program_; }
  Stepper& stepper() const { return *stepper_; }
  size_t thread_count() const { return program_.thread_count(); }
  // Of the last schedule.
  const std::vector<Departure>& departures() const { return decisions_.departures(); }
  uint32_t step_count() const { return step_count_; }

  // Holds the calling thread until `count` have called, and orders all that they did before.
  static void meet(size_t count);
  // The calling thread changes something that others read outside the schedule.
  static void note_hidden_change();

  uint64_t load(Word word, Order order, Site site) override;
  void store(Word word, uint64_t value, Order order, Site site) override;
  uint64_t update(Word word, cpu::Update kind, uint64_t operand, Order order, Site site) override;
  uint64_t compare_exchange(Word word, uint64_t expected, uint64_t desired, Order order,
                            Site site) override;
  uint32_t spin_while_equal(Word word, uint64_t& value, uint32_t max_spins, Site site) override;
  void touch(const void* shared, size_t bytes, cpu::Access kind, Site site) override;
  void fence(Order order, Site site) override;
  void light_fence(Site site) override;
  void heavy_fence(Site site) override;
  cpu::WaitResult wait(Word word, uint32_t expected, Nanoseconds timeout, Site site) override;
  uint32_t wake(Word word, uint32_t count, Site site) override;
  void pause(Site site) override;
  void yield(Site site) override { sleep_for(0, site); }
  void sleep_for(Nanoseconds time, Site site) override;
  void compute(Nanoseconds time) override { time_ += time; }
  Nanoseconds now() override { return time_ + step_ns_ * step_count_; }
  // Two nodes, so that a strategy that minds them takes both of its paths.
  uint32_t current_node() override { return seed_ >> (8 + interleaver_.current()) & 1; }

 private:
  friend class Stepper;

  // Tells a loop that only reads from other code, by Brent's way of finding a cycle.
  struct Polling {
    uint64_t change_count;
    uint32_t reads;
    uint32_t repeats;
    const void* anchor;
    uint32_t pauses_allowed;  // Before it is set aside again.
  };

  Memory::Actor actor() { return {interleaver_.point(), step_count_}; }
  bool departs(Question question) {
    return decisions_.answer(interleaver_.point(), question, 2) != 0;
  }
  void begin_step(Site site);
  void count_step();
  void review();
  Order order_of(Operation operation, Order order, Site site);
  Order weakened(const Barrier& barrier) const;
  Order watched_order(const Barrier& barrier);
  uint64_t read(Word word, Order order, bool insists, Site site);
  RaceDetector::Access access(bool writes);
  void note_atomic(Index index, Word word, bool writes);
  void note_effect(Word word, bool changed, Site site);
  void record(const Step& step);
  void add_to_story(const Step& step);
  void begin_told_step(Site site);
  void note_preemption(size_t told_count);
  void note_spin(Site site);
  bool is_nap(Word word, Nanoseconds timeout) const;
  cpu::WaitResult sleep(Word word, uint32_t expected, Nanoseconds timeout, bool may_return_early,
                        Site site);
  void settle_last_write();
  bool begin_fence(Operation operation, Order& order, Site site);
  std::optional<Violation> judge(Ending ending);

  Program& program_;
  Model model_;
  Decisions decisions_;
  Interleaver interleaver_;
  Memory memory_;
  RaceDetector races_;
  Novelty novelty_;
  std::unique_ptr<Stepper> stepper_;

  Options options_;
  bool watches_barriers_ = false;
  uint64_t seed_ = 0;
  uint32_t step_count_ = 0;
  uint32_t next_review_ = 0;
  uint64_t progress_reviewed_ = 0;
  Nanoseconds time_ = 0;
  Nanoseconds step_ns_ = 0;
  size_t met_count_ = 0;
  std::array<Polling, threads_max> polling_ = {};
  std::vector<Step> steps_;
  bool last_write_unsettled_ = false;
  bool step_is_weakened_ = false;
};

}  // namespace shmlab::checker
