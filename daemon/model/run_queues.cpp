#include "daemon/model/run_queues.hpp"

namespace shmlab::sim {
namespace {

// Linux's defaults keep these proportions to the slice that each of two processes gets.
constexpr Ticks shortest_turn(Ticks slice) { return slice / 4; }
constexpr Ticks preemption_lead(Ticks slice) { return slice / 3; }
constexpr Ticks sleeper_credit(Ticks slice) { return slice; }

Ticks fair_time_running(const Cpu& cpu, Ticks time) {
  return cpu.running->fair_time + std::max<Ticks>(time - cpu.turn_began, 0);
}

// Linux spreads new processes over the sockets, but only once a quarter of one's cores are busy.
uint32_t first_cpu_of(uint32_t number, const Hardware& hardware) {
  const uint32_t sockets = hardware.cpus / hardware.cpus_per_socket;
  const uint32_t together = hardware.cpus_per_socket / hardware.threads_per_core / 4;
  if (number >= together * sockets) return hardware.scattered(number);
  if (number < together) return hardware.scattered(number * sockets);
  const uint32_t later = number - together;
  return hardware.scattered(later / (sockets - 1) * sockets + 1 + later % (sockets - 1));
}

}  // namespace

std::optional<uint32_t> RunQueues::NumberSet::first_in(uint32_t begin, uint32_t end) const {
  for (uint32_t at = begin; at < end; at = at / 64 * 64 + 64) {
    const uint64_t bits = words_[at / 64] >> at % 64;
    if (bits == 0) continue;
    const uint32_t found = at + std::countr_zero(bits);
    if (found < end) return found;
  }
  return std::nullopt;
}

std::optional<uint32_t> RunQueues::NumberSet::near(uint32_t from, uint32_t size) const {
  const uint32_t begin = from / size * size;
  const std::optional<uint32_t> later = first_in(from, begin + size);
  return later ? later : first_in(begin, from);
}

RunQueues::RunQueues(const Hardware& hardware, Agenda& agenda, Caches& caches, size_t tasks_max)
    : hardware_(hardware),
      agenda_(agenda),
      timers_(tasks_max + 1),
      idle_(hardware.cpus),
      on_idle_core_(hardware.cpus),
      crowded_(hardware.cpus) {
  for (uint32_t number = 0; number < hardware.cpus_with_remote; ++number) {
    const uint32_t core = number / hardware.threads_per_core;
    cpus_.push_back({.number = number,
                     .core = core,
                     .slot = process_slot(number),
                     .stores = StoreBuffer(caches, agenda, number, core)});
  }
  for (const Cpu& cpu : cpus_) note_state(cpu);
}

Task& RunQueues::add(std::optional<uint32_t> pinned_to, Ticks time) {
  Task& task = tasks_.emplace_back();
  task.number = static_cast<uint32_t>(tasks_.size() - 1);
  task.pinned = pinned_to.has_value();
  task.cpu = &cpus_[pinned_to.value_or(first_cpu_of(task.number, hardware_))];
  task.clock = task.doing_since = time;
  make_ready(task, time == 0 ? *task.cpu : choose_cpu(task), time);
  return task;
}

void RunQueues::note_state(const Cpu& cpu) {
  if (cpu.number >= hardware_.cpus) return;
  idle_.put(cpu.number, cpu.running == nullptr);
  const auto core =
      cpus().subspan(size_t{cpu.core} * hardware_.threads_per_core, hardware_.threads_per_core);
  const bool core_idle = std::ranges::none_of(core, &Cpu::running);
  for (const Cpu& sibling : core) on_idle_core_.put(sibling.number, core_idle);
  crowded_.put(cpu.number, !std::ranges::all_of(cpu.ready, &Task::pinned));
}

void RunQueues::set_timer(const Task& task, Ticks time) {
  timers_.set(task.number, time >= never ? timers_.unset : nanoseconds_of(time + ticks_per_ns - 1));
  agenda_.set(timer_slot, timers_.first_time() * ticks_per_ns);
}

void RunQueues::sleep(Task& task, Ticks until) {
  Cpu& cpu = *task.cpu;
  raise_floor(cpu, task.clock);
  hand_over(cpu, task.clock);
  task.fair_time -= cpu.fair_floor;
  task.timed_out = true;
  if (until < never) set_timer(task, until);
}

void RunQueues::wake_at(Task& task, Ticks time) {
  task.timed_out = false;
  set_timer(task, std::max(time, task.clock));
}

void RunQueues::fire_timer(Ticks time) {
  Task& task = tasks_[timers_.first_slot()];
  set_timer(task, never);
  if (task.sleeps_in != nullptr) {
    std::exchange(task.sleeps_in, nullptr)->erase(task.place_in_sleepers);
  }
  // The others' time has run on while it slept, which earns it a limited lead over them.
  const Ticks lead = task.cpu->running != nullptr ? time - task.clock : 0;
  task.fair_time = std::max(task.fair_time - lead / static_cast<Ticks>(task.cpu->ready.size() + 1),
                            -sleeper_credit(hardware_.time_slice));
  make_ready(task, choose_cpu(task), time);
}

Cpu& RunQueues::choose_cpu(const Task& task) {
  if (task.pinned) return *task.cpu;
  for (const uint32_t size : {hardware_.cpus_per_socket, hardware_.cpus}) {
    for (const NumberSet* set : {&on_idle_core_, &idle_}) {
      if (const auto found = set->near(task.cpu->number, size)) return cpus_[*found];
    }
  }
  return *task.cpu;
}

void RunQueues::raise_floor(Cpu& cpu, Ticks time) const {
  if (cpu.running == nullptr) return;
  Ticks least = fair_time_running(cpu, time);
  for (const Task* task : cpu.ready) least = std::min(least, task->fair_time);
  cpu.fair_floor = std::max(cpu.fair_floor, least);
}

// The task's fair_time is relative here.
void RunQueues::make_ready(Task& task, Cpu& cpu, Ticks time) {
  raise_floor(cpu, time);
  task.fair_time += cpu.fair_floor;
  task.cpu = &cpu;
  task.clock = std::max(task.clock, time);
  if (cpu.running == nullptr) return start(cpu, task, task.clock + hardware_.wake_latency);
  task.turn_to(Doing::waiting_for_cpu);
  cpu.ready.push_back(&task);
  note_state(cpu);
  if (fair_time_running(cpu, time) - task.fair_time > preemption_lead(hardware_.time_slice)) {
    cpu.preempting = true;
  }
  interrupt(cpu, std::max(time, turn_end(cpu)));
}

void RunQueues::start(Cpu& cpu, Task& task, Ticks time) {
  cpu.running = &task;
  cpu.turn_began = task.clock = std::max(task.clock, time);
  cpu.preempting = false;
  cpu.stolen = 0;
  task.cpu = &cpu;
  plan_interrupt(cpu);
  note_state(cpu);
  agenda_.set(cpu.slot, task.clock);
}

Task* RunQueues::take_ready(Cpu& from, bool movable_only) {
  const auto best = std::ranges::min_element(from.ready, {}, [&](const Task* task) {
    return movable_only && task->pinned ? INT64_MAX : task->fair_time;
  });
  Task* const task = *best;
  from.ready.erase(best);
  return task;
}

void RunQueues::hand_over(Cpu& cpu, Ticks time) {
  Task& leaving = *cpu.running;
  leaving.fair_time = fair_time_running(cpu, time);
  leaving.cpu_time += time - cpu.turn_began;
  ++leaving.switches;
  cpu.running = nullptr;
  if (!cpu.ready.empty()) {
    return start(cpu, *take_ready(cpu, false), time + hardware_.context_switch);
  }
  if (cpu.number >= hardware_.cpus) return;
  for (const uint32_t size : {hardware_.cpus_per_socket, hardware_.cpus}) {
    const std::optional<uint32_t> found = crowded_.near(cpu.number, size);
    if (!found) continue;
    Cpu& crowded = cpus_[*found];
    Task& task = *take_ready(crowded, true);
    note_state(crowded);
    task.fair_time += cpu.fair_floor - crowded.fair_floor;
    return start(cpu, task, std::max(time, task.clock) + hardware_.context_switch);
  }
  note_state(cpu);
}

// Others must be waiting at its CPU. If far fewer wait at another, it moves there.
void RunQueues::requeue(Task& task) {
  Cpu& cpu = *task.cpu;
  const bool balances = !task.pinned && !cpu.preempting && cpu.ready.size() > 1;
  raise_floor(cpu, task.clock);
  hand_over(cpu, task.clock);
  const auto load = [](const Cpu& each) { return each.ready.size() + (each.running ? 1 : 0); };
  Cpu& emptiest = balances ? *std::ranges::min_element(cpus(), {}, load) : cpu;
  if (load(emptiest) < load(cpu)) {
    task.fair_time -= cpu.fair_floor;
    return make_ready(task, emptiest, task.clock);
  }
  cpu.ready.push_back(&task);
  note_state(cpu);
  plan_interrupt(cpu);
}

Ticks RunQueues::turn_end(const Cpu& cpu) const {
  if (cpu.ready.empty()) return never;
  if (cpu.preempting) return 0;
  const Ticks share = 2 * hardware_.time_slice / static_cast<Ticks>(cpu.ready.size() + 1);
  return cpu.turn_began + std::max(share, shortest_turn(hardware_.time_slice));
}

bool RunQueues::turn_is_over(const Task& task) const { return task.clock >= turn_end(*task.cpu); }

void RunQueues::plan_interrupt(Cpu& cpu) const {
  if (cpu.ready.empty()) cpu.preempting = false;
  cpu.interrupt_at = cpu.stolen > 0 ? 0 : std::min(turn_end(cpu), cpu.running->stall_at);
}

void RunQueues::interrupt(Cpu& cpu, Ticks time) {
  if (time >= cpu.interrupt_at) return;
  cpu.interrupt_at = time;
  if (cpu.interruptible && time < agenda_.time_of(cpu.slot)) agenda_.set(cpu.slot, time);
}

}  // namespace shmlab::sim
