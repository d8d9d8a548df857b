// The virtual CPU of a complete search. It stands in front of an Execution, and cuts its schedule
// into turns of one shared access each, whose footprints say which of them commute. So nothing that
// a thread sees may depend on the order of unrelated turns: each has a clock of its own, a store
// buffer takes turns like a thread, and a thread that spins is parked.
//
// A parked thread is not woken when its word changes. The search reverses that change with the
// thread's last look, and so reaches the schedule in which it looked later and never had to spin.
#pragma once

#include "daemon/checker/execution.hpp"
#include "daemon/checker/footprint.hpp"
#include "daemon/checker/spin_watch.hpp"

namespace shmlab::checker {

class Stepper final : public sim::VirtualCpu, public Dispatcher {
 public:
  static constexpr uint32_t turns_max = 4000;
  static constexpr uint32_t idle_steps_max = 256;  // A bounded spin this short is seen to run out.
  static constexpr uint64_t outcomes_max = 16;     // Of a draw whose outcomes are all tried.

  explicit Stepper(Execution& execution);

  void reset();

  // Of the turn in hand, or the last one.
  const Footprint& footprint() const { return footprint_; }
  uint32_t step_count() const { return execution_.step_count(); }
  const Memory& memory() const { return memory_; }
  // The rest of this schedule can show nothing that another does not.
  bool is_redundant() const { return is_redundant_; }
  bool is_too_long() const { return turn_count_ > turns_max; }
  bool drew_from_seed() const { return drew_from_seed_; }
  // Schedules seldom reach the same state unless threads forget what they have read.
  bool can_join_schedules();
  StateKey state_key(AgentSet ready);
  bool state_keys_were_exact() const { return !execution_.races_.has_mixed_use(); }

  void meet(size_t count);
  void note_hidden_change() { footprint_.touches_all = true; }

  ThreadId next(Point& point, ThreadSet runnable) override;

  uint64_t load(Word word, Order order, Site site) override;
  uint64_t guess(Word word, Site site) override;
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
  void start_over(Site site) override;
  void begin_traceless() override;
  void end_traceless() override;
  uint64_t drawn(uint64_t outcome, uint64_t count) override;
  void pause(Site site) override;
  void yield(Site site) override { pause(site); }
  void sleep_for(Nanoseconds time, Site site) override;
  void compute(Nanoseconds time) override { self().past.time += time; }
  Nanoseconds now() override { return self().past.time; }
  uint32_t current_node() override;

 private:
  using Use = Footprint::Use;
  enum class Buffer : uint8_t { may_hold_stores, must_be_empty };

  struct Found {
    Word word;
    uint64_t value;
  };
  // A thread's private state follows from what it has been told, and from nothing else.
  struct Past {
    uint64_t digest = 0;
    Nanoseconds time = 0;
  };
  struct Thread {
    Past past = {};
    uint32_t draw_count = 0;
    std::optional<uint32_t> node = {};
    std::optional<Found> last_found = {};  // By its last access, if that changed nothing.
    bool awaits_last_found = false;        // Parked until that word changes, however long.
    uint32_t idle_steps = 0;               // Since its last turn.
    uint32_t resumptions = 0;
    bool has_timed_out = false;
  };

  Thread& self() { return threads_[interleaver_.current()]; }
  SpinWatch& watch() { return watches_[interleaver_.current()]; }
  void take_turn(Buffer buffer);
  void note_use(Word word, Use use, Order order);
  void note_change();
  uint64_t told(uint64_t value);
  template <typename Make>
  uint64_t poll(SpinWatch::Access access, Make make);
  void take_fence_turn();
  bool is_loose() const { return execution_.options_.stepping == Stepping::loose; }
  void idle_step(Site site);
  void await_last_found(Site site);
  void park(Site site);
  ThreadSet unpark();
  bool is_outdated(ThreadId thread) const;

  Execution& execution_;
  Interleaver& interleaver_;
  Memory& memory_;
  std::array<Thread, threads_max> threads_ = {};
  std::array<SpinWatch, threads_max> watches_;
  std::array<std::vector<Past>, threads_max> before_traceless_;  // For each open scope.

  Footprint footprint_;
  uint32_t turn_count_ = 0;
  uint32_t switch_count_ = 0;
  ThreadSet draining_ = 0;  // Their next access waits for their store buffer.
  ThreadSet parked_ = 0;
  ThreadSet at_gate_ = 0;
  bool holds_turn_ = false;  // Between a guess and its CAS.
  bool has_resumed_ = false;
  bool is_redundant_ = false;
  bool drew_from_seed_ = false;
  bool has_met_traceless_ = false;  // In any schedule.
  State state_;
};

}  // namespace shmlab::checker
