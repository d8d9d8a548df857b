// The order of events, and what a CPU does to memory. kernel.cpp has the rest of the class.
#include "daemon/model/computer.hpp"

namespace shmlab::sim {

Computer::Computer(const Machine& machine, size_t processes_max, uint64_t seed,
                   uint32_t remote_cpus)
    : hardware_(machine, remote_cpus),
      lookahead_(hardware_.routes[0].latency / 4),
      agenda_(process_slot(hardware_.cpus_with_remote)),
      caches_(hardware_, agenda_, seed),
      run_queues_(hardware_, agenda_, caches_, processes_max),
      random_(seed, 1) {}

Computer::~Computer() {
  const UsingCpu plain_memory(direct_cpu);
  abandoning_ = true;
  for (Task& task : run_queues_.tasks()) {
    if (task.doing == Doing::nothing) continue;
    task_ = &task;
    supervisor_.switch_to(task.context);
  }
}

void Computer::add_process(std::function<void()> body, std::optional<uint32_t> pinned_to) {
  ++unfinished_;
  run_queues_.add(pinned_to, task_ != nullptr ? task_->clock : time_)
      .context.reset([this, body = std::move(body)]() -> Context& { return live(body); });
}

Context& Computer::live(const std::function<void()>& body) {
  if (abandoning_) return supervisor_;
  try {
    task_->turn_to(Doing::work);
    body();
    drain();
  } catch (const Abandoned&) {
    return supervisor_;
  } catch (...) {
    thrown_ = std::current_exception();
  }
  task_->turn_to(Doing::nothing);
  run_queues_.retire(*task_);
  if (--unfinished_ > 0 && !thrown_) return next_context();
  time_ = std::max(time_, std::exchange(task_, nullptr)->clock);
  return supervisor_;
}

Computer::Stop Computer::run(Nanoseconds until, uint64_t accesses_max) {
  if (unfinished_ == 0) return Stop::finished;
  agenda_.clear(supervisor_slot);
  if (agenda_.first_time() == never) return Stop::stuck;
  if (now() >= time_max) throw UserError("the model cannot run for more than 30h of virtual time");
  const UsingCpu using_this(*this);
  accesses_max_ = accesses_max;
  agenda_.set(supervisor_slot, std::max(time_, ticks_of(std::min(until, time_max))));
  if (Context& next = next_context(); &next != &supervisor_) supervisor_.switch_to(next);
  if (thrown_) std::rethrow_exception(thrown_);
  if (std::exchange(halted_, false)) return Stop::halted;
  return unfinished_ == 0 ? Stop::finished : Stop::limit;
}

Context& Computer::next_context() {
  while (true) {
    const Slot slot = agenda_.first_slot();
    time_ = agenda_.first_time();
    agenda_.clear(slot);
    if (slot == supervisor_slot) {
      task_ = nullptr;
      return supervisor_;
    }
    if (slot == timer_slot) {
      run_queues_.fire_timer(time_);
    } else if (caches_.arrive(slot, time_)) {
      Cpu& cpu = run_queues_.cpu(cpu_of(slot));
      if (slot == cpu.slot) {
        task_ = cpu.running;
        task_->clock = std::max(task_->clock, time_);
        return task_->context;
      }
      cpu.stores.advance(time_);
    }
  }
}

// Returns when the running process is next due.
[[gnu::flatten]] void Computer::dispatch() {
  Context& self = task_->context;
  Context& next = next_context();
  if (&next == &self) return;
  self.switch_to(next);
  if (abandoning_) throw Abandoned{};
}

void Computer::wait_until(Ticks time) {
  agenda_.set(task_->cpu->slot, time);
  dispatch();
}

void Computer::attend() {
  Task& task = *task_;
  if (accesses_ >= accesses_max_) {
    accesses_max_ = UINT64_MAX;
    agenda_.set(supervisor_slot, std::min(task.clock, agenda_.time_of(supervisor_slot)));
  }
  while (true) {
    if (task.clock > agenda_.first_time() + lookahead_) wait_until(task.clock);
    if (task.clock < task.cpu->interrupt_at) return;
    take_interrupt();
  }
}

// The time that a spinner spends on misses is spinning too.
void Computer::spend(Doing doing, Ticks until) {
  Task& task = *task_;
  if (until <= task.clock) return;
  if (task.doing == Doing::work) {
    task.spent[static_cast<size_t>(doing)] += until - task.clock;
    task.doing_since += until - task.clock;
  }
  task.clock = until;
}

void Computer::await_stores() {
  Task& task = *task_;
  StoreBuffer& stores = task.cpu->stores;
  if (!stores.empty()) {
    const Doing before = task.turn_to(task.doing == Doing::work ? Doing::transfers : task.doing);
    stores.resume_when_empty();
    dispatch();
    task.turn_to(before);
  }
  spend(Doing::transfers, stores.done_at());
}

// Reads that go up through a page are taken to be independent, so that their misses overlap.
Ticks Computer::head_start_for(const Line& line) {
  constexpr size_t page = 4096;
  const Line* const last = std::exchange(task_->last_missed, &line);
  return last != nullptr && caches_.follows_within(*last, line, page) ? never : 0;
}

void Computer::miss(Need need) {
  Task& task = *task_;
  if (!need.write) need.head_start = head_start_for(*need.line);
  // Nobody has moved or locked the line lately, so it need not go by way of the agenda.
  if (need.line->traffic == 0 && need.line->ready_at + 2 * hardware_.memory < task.clock) {
    return spend(Doing::transfers, task.clock + caches_.take(task.cpu->slot, need, task.clock));
  }
  const Doing before = task.turn_to(task.doing == Doing::work ? Doing::transfers : task.doing);
  caches_.request(task.cpu->slot, need, task.clock);
  dispatch();
  task.turn_to(before);
}

// On return the CPU may use the line, until it next lets another run.
inline void Computer::obtain(const Need& need) {
  Line& line = *need.line;
  if (!caches_.holds(task_->cpu->core, line, need.write, task_->clock)) return miss(need);
  line.used |= need.extent.parts;
  if (need.write || line.prefetched) {
    line.prefetched = false;
    spend(Doing::transfers, line.ready_at);
  }
}

uint64_t Computer::load(Word word, Order /*order*/, Site /*site*/) {
  step(hardware_.access);
  if (const Need need = need_for(word, false); need.line != nullptr) obtain(need);
  return task_->cpu->stores.read(word);
}

void Computer::store(Word word, uint64_t value, Order order, Site site) {
  if (order == cpu::seq_cst) {
    update(word, cpu::Update::exchange, value, order, site);
    return;
  }
  if (task_->cpu->stores.full()) drain();
  step(hardware_.access);
  const Need need = need_for(word, true);
  if (need.line == nullptr) return word.write(value);
  task_->cpu->stores.store(*need.line, need.extent, word, value, task_->clock);
}

// Returns the word's line, or null if it is private. The clock is at the operation's end.
inline Line* Computer::begin_atomic(Word word, Ticks cost) {
  // The first moment of the operation is before the line is locked, when it can still be lost.
  const Ticks lead = std::min(hardware_.access, cost);
  drain();
  step(lead);
  task_->last_missed = nullptr;
  const Need need = need_for(word, true, cost - lead);
  if (need.line != nullptr) obtain(need);
  task_->clock += need.busy;
  return need.line;
}

uint64_t Computer::update(Word word, cpu::Update kind, uint64_t operand, Order order, Site site) {
  Line* line = nullptr;
  // A store-conditional fails if anyone has written since the load.
  for (bool stored = false; !stored;) {
    const uint64_t linked = hardware_.load_linked ? load(word, order, site) : 0;
    line = begin_atomic(word, hardware_.atomic);
    stored = !hardware_.load_linked || word.read() == linked;
  }
  const uint64_t old = word.read();
  const uint64_t value = word.updated(old, kind, operand);
  word.write(value);
  if (line != nullptr) caches_.wrote(*line, task_->clock, value != old, value != old);
  return old;
}

uint64_t Computer::compare_exchange(Word word, uint64_t expected, uint64_t desired, Order order,
                                    Site site) {
  // After a load-linked that finds another value, there is no store to need the line for.
  if (hardware_.load_linked) {
    drain();
    if (const uint64_t found = load(word, order, site); found != expected) {
      if (Line* const line = caches_.line_at(word.address)) ++line->failed_cas;
      return found;
    }
  }
  Line* const line = begin_atomic(word, hardware_.cas);
  const uint64_t old = word.read();
  const bool swaps = old == expected;
  if (swaps) word.write(desired);
  if (line == nullptr) return old;
  line->failed_cas += swaps ? 0 : 1;
  caches_.wrote(*line, task_->clock, swaps, swaps);
  return old;
}

void Computer::begin_change(Word word, Operation operation) {
  const std::array costs = {hardware_.access, hardware_.atomic, hardware_.cas};
  begin_atomic(word, costs.at(static_cast<size_t>(operation)));
}

void Computer::end_change(Word word, Outcome outcome) {
  Line& line = *caches_.line_at(word.address);
  line.failed_cas += outcome == Outcome::failed ? 1 : 0;
  caches_.wrote(line, task_->clock, outcome == Outcome::changed, outcome == Outcome::changed);
}

uint32_t Computer::poll(Word word, uint64_t& value, uint32_t max_spins, Ticks delay) {
  Task& task = *task_;
  const Need need = need_for(word, false);
  const Ticks period = delay + hardware_.access;
  const Doing before = task.turn_to(Doing::spinning);
  if (task.cpu->stores.read(word) != word.read()) drain();
  step(period);
  if (need.line != nullptr) obtain(need);
  int64_t spins = 1;
  while (need.line != nullptr && word.read() == value && spins < max_spins) {
    Cpu& cpu = *task.cpu;
    const Ticks began = task.clock;
    caches_.watch(cpu.slot, need, began);
    cpu.interruptible = true;
    wait_until(std::min(began + (max_spins - spins) * period, std::max(began, cpu.interrupt_at)));
    cpu.interruptible = false;
    const Ticks evicted_at = caches_.watched_until(cpu.slot);
    spins += std::max<Ticks>((std::min(evicted_at, task.clock) - began) / period, 1);
    if (evicted_at != never && task.clock < cpu.interrupt_at && ++accesses_ < accesses_max_)
      continue;
    step(0);
    obtain(need);
  }
  value = word.read();
  task.turn_to(before);
  return static_cast<uint32_t>(std::clamp<int64_t>(spins, 1, std::max(max_spins, 1U)));
}

// No write can race with a plain read, so one of a quiet line need not wait its turn in the agenda.
inline void Computer::read_line(Need need) {
  Task& task = *task_;
  if (need.line->traffic != 0 || need.line->has_copy(task.cpu->core)) return obtain(need);
  need.head_start = head_start_for(*need.line);
  spend(Doing::transfers, task.clock + caches_.take(task.cpu->slot, need, task.clock));
}

inline void Computer::write_line(const Need& need) {
  StoreBuffer& stores = task_->cpu->stores;
  if (stores.full()) drain();
  // The buffer holds only a few lines' worth of stores, so a long copy goes at the misses' pace.
  spend(Doing::transfers, stores.done_at() - 2 * hardware_.memory);
  stores.write(*need.line, need.extent, task_->clock);
}

void Computer::touch(const void* shared, size_t bytes, cpu::Access access, Site /*site*/) {
  const size_t line_bytes = caches_.line_bytes();
  for (const auto* at = static_cast<const std::byte*>(shared); bytes > 0;) {
    const size_t here =
        std::min(bytes, line_bytes - (reinterpret_cast<uintptr_t>(at) & (line_bytes - 1)));
    constexpr size_t bytes_per_access = 32;
    step(hardware_.access * static_cast<Ticks>((here + bytes_per_access - 1) / bytes_per_access));
    const Need need = {caches_.line_at(at), caches_.extent_at(at, here),
                       access == cpu::Access::write};
    if (need.line != nullptr) need.write ? write_line(need) : read_line(need);
    at += here;
    bytes -= here;
  }
}

// A prefetch of a line that others are queueing for would be lost again before it was used.
void Computer::fetch_ahead(const void* shared, bool write) {
  step(hardware_.access);
  const Need need = {caches_.line_at(shared), caches_.extent_at(shared, 1), write};
  const Cpu& cpu = *task_->cpu;
  if (need.line == nullptr || need.line->traffic != 0 || need.line->allows(cpu.core, write)) return;
  caches_.take(cpu.slot, need, task_->clock);
  need.line->prefetched = true;
}

void Computer::fence(Order order, Site /*site*/) {
  if (order != cpu::seq_cst) return;
  drain();
  task_->last_missed = nullptr;
  step(hardware_.atomic);
}

void Computer::pause(Site /*site*/) {
  spend(Doing::spinning, task_->clock + hardware_.pause);
  step(0);
}

double Computer::slowdown(const Cpu& cpu) {
  double factor = 1;
  const uint32_t first = cpu.core * hardware_.threads_per_core;
  for (uint32_t number = first; number < first + hardware_.threads_per_core; ++number) {
    const Task* const sibling = run_queues_.cpu(number).running;
    if (sibling == nullptr || sibling == task_) continue;
    if (sibling->doing == Doing::work) factor += hardware_.sibling_drag;
    if (sibling->doing == Doing::spinning) factor += hardware_.spinning_sibling_drag;
  }
  return factor;
}

void Computer::compute(Nanoseconds time) {
  Task& task = *task_;
  // Long work looks again now and then at what the siblings are doing.
  const Ticks piece_max = std::max(ticks_of(time) / 8, ticks_of(50 * microsecond));
  for (Ticks left = ticks_of(time); left > 0;) {
    Cpu& cpu = *task.cpu;
    const double factor = hardware_.threads_per_core == 1 ? 1 : slowdown(cpu);
    const Ticks piece = std::min(left, piece_max);
    const Ticks began = task.clock;
    const Ticks end = began + static_cast<Ticks>(static_cast<double>(piece) * factor);
    const Ticks stop = std::min(end, std::max(began, cpu.interrupt_at));
    if (stop <= agenda_.first_time() + lookahead_) {
      task.clock = stop;
    } else {
      cpu.interruptible = true;
      wait_until(stop);
      cpu.interruptible = false;
    }
    left -= task.clock >= end
                ? piece
                : static_cast<Ticks>(static_cast<double>(task.clock - began) / factor);
    if (task.clock >= cpu.interrupt_at) attend();
  }
}

}  // namespace shmlab::sim
