#include "daemon/checker/stepper.hpp"

namespace shmlab::checker {
namespace {

constexpr Nanoseconds turn_time = 30;
// When nothing else can run, spinners go on for longer than PostgreSQL's longest bounded spin.
constexpr uint32_t resumptions_max = 16;

}  // namespace

Stepper::Stepper(Execution& execution)
    : execution_(execution), interleaver_(execution.interleaver_), memory_(execution.memory_) {}

void Stepper::reset() {
  for (size_t thread = 0; thread < execution_.thread_count(); ++thread) {
    threads_[thread] = {};
    watches_[thread].forget();
    before_traceless_[thread].clear();
  }
  footprint_ = {};
  turn_count_ = 0;
  draining_ = parked_ = at_gate_ = 0;
  holds_turn_ = has_resumed_ = is_redundant_ = drew_from_seed_ = false;
}

// Turns.

ThreadId Stepper::next(Point& point, ThreadSet runnable) {
  while (true) {
    const ThreadSet buffering = memory_.buffering();
    const AgentSet ready = (runnable & ~(draining_ & buffering)) | buffering << first_buffer;
    const AgentSet candidates = ready != 0 ? ready : unpark();
    if (candidates == 0) return no_thread;
    const Agent agent = execution_.decisions_.pick(point, candidates, false, {});
    ++turn_count_;
    footprint_ = {.follows = ready != 0 ? 0 : ~AgentSet{0}};
    if (agent < first_buffer) {
      if ((draining_ & only(agent)) != 0) footprint_.follows |= only(agent) << first_buffer;
      draining_ &= ~only(agent);
      switch_count_ += agent != point.thread ? 1 : 0;
      return agent;
    }
    const Memory::Flushed flushed = memory_.flush_oldest(point, agent - first_buffer);
    footprint_ = {.word = flushed.address, .use = Use::write, .after_step = flushed.step};
  }
}

void Stepper::take_turn(Buffer buffer) {
  if (std::exchange(holds_turn_, false)) return;
  told(0);
  if (is_too_long()) interleaver_.end(Ending::cut_short);
  if (buffer == Buffer::must_be_empty) draining_ |= only(interleaver_.current());
  const size_t told = execution_.steps_.size();
  const uint32_t switches = switch_count_;
  interleaver_.pass_turn();
  if (switch_count_ != switches) execution_.note_preemption(told);
  self().past.time += turn_time;
  self().idle_steps = 0;
}

void Stepper::take_fence_turn() {
  take_turn(Buffer::must_be_empty);
  footprint_.fences = !is_loose();
}

void Stepper::note_use(Word word, Use use, Order order) {
  footprint_.word = word.address;
  footprint_.use = use;
  footprint_.in_total_order =
      order == cpu::seq_cst && execution_.model_ == Model::weak && !is_loose();
}

// Accesses.

void Stepper::note_change() {
  watch().forget();
  self().last_found.reset();
}

// `make()` takes a turn, and gives the value found and whether it changed the word.
template <typename Make>
uint64_t Stepper::poll(SpinWatch::Access access, Make make) {
  access.operations_done = execution_.program_.operations_done(interleaver_.current());
  if (!holds_turn_ && watch().repeat(access)) {
    idle_step(access.site);
    // Asked again, since memory may have changed while it was parked.
    if (const std::optional<uint64_t> result = watch().repeat(access)) {
      self().last_found = {access.word, *result};
      return told(*result);
    }
  }
  const auto [found, changed] = make();
  if (changed) {
    note_change();
  } else {
    watch().note(access, found);
    self().last_found = {access.word, found};
  }
  return told(found);
}

uint64_t Stepper::load(Word word, Order order, Site site) {
  return poll({word, site, Operation::load}, [&] {
    take_turn(Buffer::may_hold_stores);
    const Order actual = execution_.weakened({site, Operation::load, order});
    const bool may_be_stale = execution_.model_ == Model::weak && actual != cpu::seq_cst;
    note_use(word, may_be_stale ? Use::look : Use::read, actual);
    const uint64_t found = execution_.load(word, order, site);
    if (may_be_stale) {
      footprint_.after_step = memory_.last_load().step;
      if (memory_.last_load().may_have_lost_sight) footprint_.use = Use::read;
    }
    return std::pair(found, false);
  });
}

// A CAS loop whose guess is right at once does all that one with a wrong guess does.
uint64_t Stepper::guess(Word word, Site site) {
  return poll({word, site, Operation::load}, [&] {
    take_turn(Buffer::must_be_empty);
    holds_turn_ = true;
    return std::pair(memory_.newest_value(word), false);
  });
}

void Stepper::store(Word word, uint64_t value, Order order, Site site) {
  const Order actual = execution_.weakened({site, Operation::store, order});
  const bool is_buffered = execution_.model_ == Model::tso && actual != cpu::seq_cst;
  take_turn(is_buffered ? Buffer::may_hold_stores : Buffer::must_be_empty);
  if (!is_buffered) note_use(word, Use::write, actual);
  execution_.store(word, value, order, site);
  note_change();
}

uint64_t Stepper::update(Word word, cpu::Update kind, uint64_t operand, Order order, Site site) {
  return poll({word, site, operation_of(kind), {operand}}, [&] {
    take_turn(Buffer::must_be_empty);
    note_use(word, Use::write, order);
    const uint64_t found = execution_.update(word, kind, operand, order, site);
    return std::pair(found, word.updated(found, kind, operand) != found);
  });
}

uint64_t Stepper::compare_exchange(Word word, uint64_t expected, uint64_t desired, Order order,
                                   Site site) {
  return poll({word, site, Operation::cas, {expected, desired}}, [&] {
    take_turn(Buffer::must_be_empty);
    const uint64_t found = execution_.compare_exchange(word, expected, desired, order, site);
    note_use(word, found == expected ? Use::write : Use::read, order);
    return std::pair(found, found == expected && desired != expected);
  });
}

// Plain accesses have no footprint: any two whose order could matter are reported as a race.
void Stepper::touch(const void* shared, size_t bytes, cpu::Access kind, Site site) {
  if (kind == cpu::Access::racy_read) {
    take_turn(Buffer::may_hold_stores);
    note_hidden_change();
  }
  execution_.touch(shared, bytes, kind, site);
  told(XXH3_64bits(shared, bytes));
  if (kind != cpu::Access::read) note_change();
}

void Stepper::fence(Order order, Site site) {
  if (execution_.weakened({site, Operation::fence, order}) != cpu::seq_cst) {
    return execution_.fence(order, site);
  }
  poll({{}, site, Operation::fence}, [&] {
    take_fence_turn();
    execution_.fence(order, site);
    return std::pair(uint64_t{0}, false);
  });
}

void Stepper::light_fence(Site site) {
  if (execution_.weakened({site, Operation::light_fence, cpu::seq_cst}) == cpu::seq_cst) {
    take_turn(Buffer::may_hold_stores);
    footprint_.fences = true;
  }
  execution_.light_fence(site);
}

void Stepper::heavy_fence(Site site) {
  if (execution_.weakened({site, Operation::heavy_fence, cpu::seq_cst}) == cpu::seq_cst) {
    take_turn(Buffer::must_be_empty);
    footprint_.fences = true;
    if (execution_.model_ == Model::tso) note_hidden_change();  // It empties every buffer.
  }
  execution_.heavy_fence(site);
}

// Sleeping.

cpu::WaitResult Stepper::wait(Word word, uint32_t expected, Nanoseconds timeout, Site site) {
  if (execution_.is_nap(word, timeout)) {
    sleep_for(std::max<Nanoseconds>(timeout, 0), site);
    return cpu::WaitResult::timed_out;
  }
  take_fence_turn();
  note_use(word, Use::read, cpu::relaxed);
  footprint_.is_futex_call = true;
  note_change();
  const bool may_time_out = timeout != cpu::forever && !self().has_timed_out;
  told(0);
  const cpu::WaitResult result = execution_.sleep(word, expected, timeout, may_time_out, site);
  told(static_cast<uint64_t>(result));
  if (result == cpu::WaitResult::timed_out) {
    self().has_timed_out = true;
    self().past.time += timeout;
  }
  return result;
}

uint32_t Stepper::wake(Word word, uint32_t count, Site site) {
  take_fence_turn();
  note_use(word, Use::none, cpu::relaxed);
  footprint_.is_futex_call = true;
  note_change();
  const ThreadSet sleepers = interleaver_.asleep();
  const uint32_t woken = execution_.wake(word, count, site);
  footprint_.releases = sleepers & ~interleaver_.asleep();
  told(woken);
  return woken;
}

// Unlike fences, arrivals commute.
void Stepper::meet(size_t count) {
  take_turn(Buffer::must_be_empty);
  execution_.settle_last_write();
  note_change();
  told(0);
  at_gate_ |= only(interleaver_.current());
  if (static_cast<size_t>(std::popcount(at_gate_)) < count) {
    return interleaver_.sleep_on(this, false);
  }
  memory_.synchronise(at_gate_);
  interleaver_.wake(this, cpu::everyone);
  footprint_.follows |= at_gate_;
  footprint_.releases = at_gate_;
}

// States.

// Also marks a place, so that no two points in a thread's life have the same past.
uint64_t Stepper::told(uint64_t value) {
  uint64_t& digest = self().past.digest;
  digest = XXH3_64bits_withSeed(&value, sizeof(value), digest);
  return value;
}

void Stepper::begin_traceless() {
  has_met_traceless_ = true;
  before_traceless_[interleaver_.current()].push_back(self().past);
  told(0);
}

void Stepper::end_traceless() {
  std::vector<Past>& open = before_traceless_[interleaver_.current()];
  self().past = open.back();
  open.pop_back();
  self().idle_steps = 0;
  note_change();
  told(1);
}

bool Stepper::can_join_schedules() {
  return has_met_traceless_ && execution_.program_.describe(state_);
}

StateKey Stepper::state_key(AgentSet ready) {
  state_.clear();
  state_.add({ready, interleaver_.unfinished(), interleaver_.asleep(), parked_, has_resumed_});
  for (ThreadSet rest = interleaver_.unfinished(); rest != 0; rest &= rest - 1) {
    const Thread& thread = threads_[first_of(rest)];
    state_.add({thread.past.digest, thread.draw_count, thread.node.value_or(UINT32_MAX),
                thread.resumptions, thread.has_timed_out});
  }
  memory_.describe(interleaver_.unfinished(), state_);
  execution_.races_.describe(state_);
  execution_.program_.describe(state_);
  return state_.key();
}

// Draws.

uint64_t Stepper::drawn(uint64_t outcome, uint64_t count) {
  drew_from_seed_ |= count > outcomes_max;
  ++self().draw_count;
  if (count < 2 || count > outcomes_max) return outcome;
  note_change();  // A loop that draws need not do the same in its next round.
  return told(execution_.decisions_.answer(interleaver_.point(), Question::draw,
                                           static_cast<uint32_t>(count)));
}

uint32_t Stepper::current_node() {
  if (!self().node) self().node = static_cast<uint32_t>(drawn(0, 2));
  return *self().node;
}

// Spinning.

// A bounded spin runs out here. The search also reaches the schedule in which it has no need to.
uint32_t Stepper::spin_while_equal(Word word, uint64_t& value, uint32_t max_spins, Site site) {
  if (max_spins < endless_spins) {
    pause(site);
    return max_spins;
  }
  self().last_found = {word, value};
  await_last_found(site);
  value = load(word, cpu::relaxed, site);
  return 1;
}

void Stepper::start_over(Site site) {
  if (!self().last_found || self().last_found->word.address == nullptr) return;
  if (footprint_.use == Use::write && footprint_.word == self().last_found->word.address) {
    footprint_.use = Use::read;  // What it wrote, and thereby ordered, is of use to no schedule.
  }
  await_last_found(site);
}

void Stepper::await_last_found(Site site) {
  self().awaits_last_found = true;
  park(site);
  self().awaits_last_found = false;
}

void Stepper::pause(Site site) {
  watch().note_pause();
  idle_step(site);
}

void Stepper::sleep_for(Nanoseconds time, Site site) {
  self().past.time += time;
  pause(site);
}

void Stepper::idle_step(Site site) {
  if (++self().idle_steps <= idle_steps_max) return;
  self().idle_steps = 0;
  park(site);
}

void Stepper::park(Site site) {
  execution_.note_spin(site);
  parked_ |= only(interleaver_.current());
  told(0);
  interleaver_.idle(this);
  told(watch().is_empty() ? 1 : 0);
}

bool Stepper::is_outdated(ThreadId thread) const {
  const Thread& parked = threads_[thread];
  if (!parked.awaits_last_found) return watches_[thread].is_outdated();
  return parked.last_found->word.read() != parked.last_found->value;
}

// Nothing else can run. Gives the thread that goes on, or none: a deadlock.
ThreadSet Stepper::unpark() {
  ThreadId chosen = no_thread;
  uint32_t fewest = resumptions_max;
  for (ThreadSet rest = parked_; rest != 0; rest &= rest - 1) {
    const ThreadId thread = first_of(rest);
    if (is_outdated(thread)) {
      // No reversal reaches back past a resumption, so after one the schedule has to go on.
      is_redundant_ |= !has_resumed_;
      watches_[thread].forget();
      parked_ &= ~only(thread);
      return only(thread);
    }
    if (threads_[thread].awaits_last_found || threads_[thread].resumptions >= fewest) continue;
    fewest = threads_[thread].resumptions;
    chosen = thread;
  }
  if (chosen == no_thread) return 0;
  has_resumed_ = true;
  ++threads_[chosen].resumptions;
  parked_ &= ~only(chosen);
  return only(chosen);
}

}  // namespace shmlab::checker
