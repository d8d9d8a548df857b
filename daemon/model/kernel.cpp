// What the modelled kernel does for a process: system calls, interrupts and accounts.
#include "daemon/model/computer.hpp"

namespace shmlab::sim {
namespace {

// Were the kernel's times constant, a sleeper and its waker could repeat one pattern for ever.
Ticks about(Ticks time, Random& random) { return time / 2 + random.below(time + 1); }

}  // namespace

// Half of a call's cost comes before its effect, and half after.
Doing Computer::enter_kernel() {
  drain();
  const Doing before = task_->turn_to(Doing::sleeping);
  step(about(hardware_.system_call / 2, random_));
  return before;
}

void Computer::leave_kernel(Doing before) {
  step(about(hardware_.system_call / 2, random_));
  task_->turn_to(before);
}

void Computer::system_call(Nanoseconds work) {
  drain();
  compute(nanoseconds_of(about(hardware_.system_call, random_)) + work);
}

void Computer::sleep_until(Ticks time) {
  const Doing before = task_->turn_to(Doing::sleeping);
  run_queues_.sleep(*task_, time);
  dispatch();
  pass_missed_stalls();
  task_->turn_to(before);
}

void Computer::sleep_for(Nanoseconds time, Site /*site*/) {
  if (time <= 0) return;
  longest_nap_ = std::max(longest_nap_, time);
  const Doing before = enter_kernel();
  sleep_until(std::min(task_->clock + ticks_of(time), ticks_of(time_max) + 1));
  leave_kernel(before);
}

cpu::WaitResult Computer::wait(Word word, uint32_t expected, Nanoseconds timeout, Site site) {
  Task& task = *task_;
  const Doing before = enter_kernel();
  task.timed_out = false;
  if (load(word, cpu::relaxed, site) == expected) {
    task.sleeps_in = &sleepers_[word.address];
    task.place_in_sleepers = task.sleeps_in->insert(task.sleeps_in->end(), &task);
    const Ticks limit = task.clock + ticks_of(std::max<Nanoseconds>(timeout, 0));
    sleep_until(timeout == cpu::forever ? never : std::min(limit, ticks_of(time_max) + 1));
  }
  const bool timed_out = task.timed_out;
  leave_kernel(before);
  return timed_out ? cpu::WaitResult::timed_out : cpu::WaitResult::woken;
}

uint32_t Computer::wake(Word word, uint32_t count, Site /*site*/) {
  const bool by_process = task_ != nullptr;
  const Doing before = by_process ? enter_kernel() : Doing::nothing;
  uint32_t woken = 0;
  if (const auto found = sleepers_.find(word.address); found != sleepers_.end()) {
    for (std::list<Task*>& list = found->second; woken < count && !list.empty(); ++woken) {
      Task& sleeper = *list.front();
      list.pop_front();
      sleeper.sleeps_in = nullptr;
      if (by_process) task_->clock += about(hardware_.wake_call, random_);
      run_queues_.wake_at(sleeper, by_process ? task_->clock : time_);
    }
  }
  if (by_process) leave_kernel(before);
  return woken;
}

void Computer::yield(Site /*site*/) {
  Task& task = *task_;
  const Doing before = enter_kernel();
  if (!task.cpu->ready.empty()) {
    task.turn_to(Doing::waiting_for_cpu);
    run_queues_.requeue(task);
    dispatch();
    pass_missed_stalls();
    task.turn_to(Doing::sleeping);
  }
  leave_kernel(before);
}

// membarrier: interrupts every running CPU, and returns once their earlier stores are visible.
void Computer::heavy_fence(Site /*site*/) {
  const Doing before = enter_kernel();
  std::vector<std::pair<const StoreBuffer*, uint64_t>> unfinished;
  Ticks sending = 0;
  for (Cpu& cpu : run_queues_.cpus()) {
    if (cpu.running == nullptr || cpu.running == task_) continue;
    sending += hardware_.routes[0].latency;
    cpu.stolen = hardware_.interrupt;  // One interrupt serves all the calls that are pending.
    run_queues_.interrupt(cpu, task_->clock + sending);
    if (!cpu.stores.empty()) unfinished.emplace_back(&cpu.stores, cpu.stores.pushed());
  }
  if (sending > 0) step(sending + 2 * hardware_.interrupt);
  for (const auto& [stores, pushed] : unfinished) {
    while (stores->committed() < pushed) step(hardware_.interrupt);
  }
  leave_kernel(before);
}

void Computer::start_stalls(Nanoseconds stall, double mean_gap_ns, std::function<void()> count) {
  task_->stall = ticks_of(stall);
  task_->stall_gap_ns = mean_gap_ns;
  task_->count_stall = std::move(count);
  plan_stall(task_->clock);
  run_queues_.plan_interrupt(*task_->cpu);
}

void Computer::plan_stall(Ticks after) {
  const double gap_ns = -task_->stall_gap_ns * std::log(1 - random_.unit());
  task_->stall_at = std::min(after + to_ticks(std::min<double>(gap_ns, time_max)), never);
}

// The process has its CPU back. A stall that came and went meanwhile has had no effect.
void Computer::pass_missed_stalls() {
  Task& task = *task_;
  task.resumed_at = task.clock;
  while (task.stall_at <= task.clock - task.stall) {
    task.count_stall();
    plan_stall(task.stall_at + task.stall);
  }
}

void Computer::take_interrupt() {
  Task& task = *task_;
  drain();
  spend(Doing::waiting_for_cpu, task.clock + std::exchange(task.cpu->stolen, 0));
  if (task.stall_at <= task.clock) {
    // One that had to wait for an access or a system call to end is no shorter for that.
    const Ticks end = (task.stall_at < task.resumed_at ? task.stall_at : task.clock) + task.stall;
    task.count_stall();
    plan_stall(task.stall_at + task.stall);
    // It gets at least a moment to run between two stalls.
    task.stall_at =
        std::max(task.stall_at, end + 2 * (hardware_.wake_latency + hardware_.context_switch));
    ++stalled_;
    sleep_until(end);
    --stalled_;
  } else if (run_queues_.turn_is_over(task)) {
    const Doing before = task.turn_to(Doing::waiting_for_cpu);
    run_queues_.requeue(task);
    dispatch();
    pass_missed_stalls();
    task.turn_to(before);
  }
  run_queues_.plan_interrupt(*task.cpu);
}

TimeSplit Computer::time_split(uint32_t process) const {
  const Task& task = run_queues_.tasks()[process];
  TimeSplit split = task.spent;
  split[static_cast<size_t>(task.doing)] += time_ - task.doing_since;
  return split;
}

Nanoseconds Computer::cpu_time() const {
  Nanoseconds total = 0;
  for (const Task& task : run_queues_.tasks()) {
    if (task.cpu->number >= hardware_.cpus) continue;
    const Ticks open = task.cpu->running == &task ? time_ - task.cpu->turn_began : 0;
    total += nanoseconds_of(task.cpu_time + std::max<Ticks>(open, 0));
  }
  return total;
}

uint64_t Computer::context_switches() const {
  uint64_t total = 0;
  for (const Task& task : run_queues_.tasks()) {
    total += task.cpu->number < hardware_.cpus ? task.switches : 0;
  }
  return total;
}

}  // namespace shmlab::sim
