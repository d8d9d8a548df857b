// The modelled machine: runs processes as fibers in virtual time. It knows hardware and a kernel,
// and nothing of what runs on them.
//
// Each process has a clock of its own, and runs on until another is due before it. It may get a
// few nanoseconds ahead, since nothing that another CPU does could reach it sooner.
#pragma once

#include <unordered_map>

#include "daemon/model/run_queues.hpp"

namespace shmlab::sim {

class Computer final : public VirtualCpu {
 public:
  static constexpr Nanoseconds time_max = Nanoseconds{30} * 3600 * second;

  // Remote CPUs are another machine's. They are numbered after this one's, and run only what is
  // pinned to them, which must use no shared memory.
  Computer(const Machine& machine, size_t processes_max, uint64_t seed, uint32_t remote_cpus = 0);
  ~Computer() override;  // Unwinds the processes that have not finished.

  const Hardware& hardware() const { return hardware_; }
  Caches& caches() { return caches_; }

  // Processes are numbered from 0 as they are added. One may add another.
  void add_process(std::function<void()> body, std::optional<uint32_t> pinned_to);

  enum class Stop : uint8_t { limit, halted, finished, stuck };
  // Runs until the time or the total of accesses is reached, a process calls halt(), all have
  // finished, or none can ever run again. Passes on what a process throws.
  Stop run(Nanoseconds until, uint64_t accesses_max);

  // For the running process.
  void halt() { halted_ = true, agenda_.set(supervisor_slot, task_->clock); }
  void start_stalls(Nanoseconds stall, double mean_gap_ns, std::function<void()> count);
  uint32_t current_cpu() const { return task_->cpu->number; }
  void system_call(Nanoseconds work);

  // For a process that changes memory itself. begin_change() returns when it may, having taken as
  // long as that operation; end_change() says what came of it, before any other process runs.
  enum class Operation : uint8_t { store, update, compare_exchange };
  enum class Outcome : uint8_t { changed, unchanged, failed };
  void begin_change(Word word, Operation operation);
  void end_change(Word word, Outcome outcome);

  // For the supervisor, between runs. It may also call now() and wake(), which cost it nothing.
  uint64_t accesses() const { return accesses_; }
  TimeSplit time_split(uint32_t process) const;
  Nanoseconds cpu_time() const;  // These two leave out remote CPUs.
  uint64_t context_switches() const;
  Nanoseconds longest_nap() const { return longest_nap_; }  // That a process has asked for.
  bool any_stalled() const { return stalled_ > 0; }

  uint64_t load(Word word, Order order, Site site) override;
  void store(Word word, uint64_t value, Order order, Site site) override;
  uint64_t update(Word word, cpu::Update kind, uint64_t operand, Order order, Site site) override;
  uint64_t compare_exchange(Word word, uint64_t expected, uint64_t desired, Order order,
                            Site site) override;
  uint32_t spin_while_equal(Word word, uint64_t& value, uint32_t max_spins,
                            Site /*site*/) override {
    return poll(word, value, max_spins, hardware_.pause);
  }
  // The same with any time between polls.
  uint32_t poll(Word word, uint64_t& value, uint32_t max_spins, Ticks delay);
  void touch(const void* shared, size_t bytes, cpu::Access access, Site site) override;
  void prefetch(const void* shared) override { fetch_ahead(shared, false); }
  void prefetch_for_write(const void* shared) override { fetch_ahead(shared, true); }
  void fence(Order order, Site site) override;
  void heavy_fence(Site site) override;
  cpu::WaitResult wait(Word word, uint32_t expected, Nanoseconds timeout, Site site) override;
  uint32_t wake(Word word, uint32_t count, Site site) override;
  void pause(Site site) override;
  void yield(Site site) override;
  void sleep_for(Nanoseconds time, Site site) override;
  void compute(Nanoseconds time) override;
  Nanoseconds now() override { return nanoseconds_of(task_ != nullptr ? task_->clock : time_); }
  uint32_t current_node() override {
    return task_ != nullptr ? task_->cpu->number / hardware_.cpus_per_socket : 0;
  }

 private:
  struct Abandoned {};

  // Comes before each access: lets all that is due first happen, and takes interrupts.
  void step(Ticks cost) {
    Task& task = *task_;
    task.clock += cost;
    if (++accesses_ >= accesses_max_ || task.clock > agenda_.first_time() + lookahead_ ||
        task.clock >= task.cpu->interrupt_at) {
      attend();
    }
  }
  void attend();
  void take_interrupt();
  void wait_until(Ticks time);
  void dispatch();
  Context& next_context();
  Context& live(const std::function<void()>& body);

  Need need_for(Word word, bool write, Ticks busy = 0) const {
    return {caches_.line_at(word.address), caches_.extent_at(word.address, word.bytes), write,
            busy};
  }
  void obtain(const Need& need);
  void miss(Need need);
  void read_line(Need need);
  void write_line(const Need& need);
  void fetch_ahead(const void* shared, bool write);
  Line* begin_atomic(Word word, Ticks cost);
  Ticks head_start_for(const Line& line);
  void spend(Doing doing, Ticks until);
  void drain() {
    const StoreBuffer& stores = task_->cpu->stores;
    if (!stores.empty() || stores.done_at() > task_->clock) await_stores();
  }
  void await_stores();

  Doing enter_kernel();
  void leave_kernel(Doing before);
  void sleep_until(Ticks time);
  void pass_missed_stalls();
  void plan_stall(Ticks after);
  double slowdown(const Cpu& cpu);

  Task* task_ = nullptr;  // Null while the supervisor runs.
  uint64_t accesses_ = 0;
  uint64_t accesses_max_ = 0;
  Hardware hardware_;
  Ticks lookahead_;
  Agenda agenda_;
  Caches caches_;
  RunQueues run_queues_;
  Random random_;
  std::unordered_map<const void*, std::list<Task*>> sleepers_;  // By futex word.
  Context supervisor_;
  Ticks time_ = 0;  // Of the last event.
  size_t unfinished_ = 0;
  uint32_t stalled_ = 0;
  Nanoseconds longest_nap_ = 0;
  bool halted_ = false;
  bool abandoning_ = false;
  std::exception_ptr thrown_;
};

}  // namespace shmlab::sim
