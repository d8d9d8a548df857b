#include "daemon/checker/execution.hpp"

#include "daemon/checker/stepper.hpp"
#include "daemon/checker/story.hpp"

namespace shmlab::checker {
namespace {

constexpr uint32_t livelock_steps = 50'000;  // With no operation completed, and nothing new.
constexpr uint32_t steps_max = 1'000'000;
constexpr uint32_t repeats_in_a_spin = 4;
constexpr uint32_t pauses_in_a_bounded_spin = 128;

uint64_t value_at(const void* address, size_t bytes) {
  uint64_t value = 0;
  if (bytes <= sizeof(value)) std::memcpy(&value, address, bytes);
  return value;
}

}  // namespace

Execution::Execution(Program& program, Model model)
    : program_(program),
      model_(model),
      interleaver_(program, decisions_),
      memory_(model, decisions_),
      stepper_(std::make_unique<Stepper>(*this)) {}

Execution::~Execution() = default;

std::optional<Violation> Execution::run(uint64_t seed, Chooser& chooser, const Options& options) {
  // The speed of the clock varies, so that code that reads it takes all of its paths.
  constexpr std::array<Nanoseconds, 4> step_times = {1, 30, 1000, 30'000};
  options_ = options;
  watches_barriers_ = options.barriers != nullptr || options.weakening.line != 0;
  seed_ = seed;
  step_ns_ = step_times[seed % step_times.size()];
  step_count_ = 0;
  next_review_ = livelock_steps;
  progress_reviewed_ = 0;
  time_ = 0;
  met_count_ = 0;
  steps_.clear();
  step_is_weakened_ = false;
  const size_t thread_count = program_.thread_count();
  std::fill_n(polling_.begin(), thread_count, Polling{});
  decisions_.reset(chooser);
  memory_.reset(thread_count, options.stepping);
  novelty_.stop();
  races_.reset();
  program_.reset(seed);

  const Ending ending = [&] {
    if (options.stepping == Stepping::free) {
      const sim::UsingCpu using_this(*this);
      return interleaver_.run(nullptr);
    }
    stepper_->reset();
    const sim::UsingCpu using_stepper(*stepper_);
    return interleaver_.run(stepper_.get());
  }();
  std::optional<Violation> violation = judge(ending);
  interleaver_.unwind();
  return violation;
}

std::optional<Violation> Execution::judge(Ending ending) {
  settle_last_write();
  std::optional<Violation> violation = program_.violation();
  if (violation) ending = Ending::broken;
  if (ending == Ending::cut_short) return std::nullopt;
  if (ending == Ending::finished) {
    Point at_end = {no_thread, 1, 0};
    memory_.drain_all(at_end);
    violation = program_.check_at_rest();
    if (!violation) return violation;
  }
  const Evidence evidence = {program_, interleaver_, model_, ending, races_.race(), steps_};
  if (!violation) violation = describe(evidence);
  if (options_.tells_story) violation->story = tell_story(evidence);
  return violation;
}

// Steps.

void Execution::count_step() {
  if (++step_count_ >= next_review_) [[unlikely]] {
    review();
  }
}

void Execution::begin_step(Site site) {
  if (options_.tells_story) [[unlikely]] {
    begin_told_step(site);
  } else {
    interleaver_.offer_turn(site);
  }
  count_step();
}

[[gnu::noinline]] void Execution::begin_told_step(Site site) {
  settle_last_write();
  if (program_.violation()) interleaver_.end(Ending::broken);
  const size_t told_count = steps_.size();
  if (interleaver_.offer_turn(site)) note_preemption(told_count);
}

// Others have run since the story had this many steps.
void Execution::note_preemption(size_t told_count) {
  if (told_count == 0) return;
  Step& last = steps_[told_count - 1];
  last.preempted = last.thread == interleaver_.current();
}

[[gnu::noinline]] void Execution::review() {
  next_review_ += livelock_steps;
  if (step_count_ >= steps_max) {
    throw UserError(
        "one schedule takes over {} steps, which is too long to check; lower ops, or the size of "
        "an operation",
        steps_max);
  }
  const uint64_t progress = program_.progress();
  if (std::exchange(progress_reviewed_, progress) != progress) return novelty_.stop();
  if (!novelty_.has_news(memory_.word_count())) interleaver_.end(Ending::livelock);
}

void Execution::record(const Step& step) {
  if (options_.tells_story) [[unlikely]] {
    add_to_story(Step(step));  // A copy, so that the step is built only on this path.
  }
}

[[gnu::noinline]] void Execution::add_to_story(const Step& step) {
  settle_last_write();
  steps_.push_back(step);
  steps_.back().thread = interleaver_.current();
  steps_.back().number = step_count_;
  steps_.back().weakened = std::exchange(step_is_weakened_, false);
}

// A plain write is announced before it is made, so its value is read a step later.
void Execution::settle_last_write() {
  if (!std::exchange(last_write_unsettled_, false)) return;
  steps_.back().left = value_at(steps_.back().address, steps_.back().bytes);
}

Order Execution::order_of(Operation operation, Order order, Site site) {
  if (!watches_barriers_ || order == cpu::relaxed) [[likely]] {
    return order;
  }
  return watched_order({site, operation, order});
}

[[gnu::noinline]] Order Execution::watched_order(const Barrier& barrier) {
  if (options_.barriers != nullptr) options_.barriers->try_emplace(barrier.id(), barrier);
  const Order order = weakened(barrier);
  step_is_weakened_ = order != barrier.order;
  return order;
}

Order Execution::weakened(const Barrier& barrier) const {
  const Weakening& weakening = options_.weakening;
  const bool is_it = barrier.site.line() == weakening.line && barrier.id() == weakening.barrier_id;
  return is_it ? weakening.order : barrier.order;
}

// Accesses. A race is looked for with what the step has acquired, but before it releases.

RaceDetector::Access Execution::access(bool writes) {
  const ThreadId thread = interleaver_.current();
  return {writes, thread, step_count_, memory_.clock(thread)};
}

void Execution::note_atomic(Index index, Word word, bool writes) {
  if (!races_.note_atomic(index, word, access(writes))) interleaver_.end(Ending::race);
}

void Execution::note_effect(Word word, bool changed, Site site) {
  if (options_.stepping != Stepping::free) return;
  Polling& polling = polling_[interleaver_.current()];
  if (changed) {
    polling.pauses_allowed = 0;
    return interleaver_.note_change(word.address);
  }
  if (polling.change_count != interleaver_.change_count()) {
    polling = {interleaver_.change_count(), 0, 0, nullptr, polling.pauses_allowed};
  }
  ++polling.reads;
  if (polling.anchor == word.address) {
    if (++polling.repeats >= repeats_in_a_spin) pause(site);
  } else if (is_single(polling.reads)) {
    polling.anchor = word.address;
    polling.repeats = 0;
  }
}

uint64_t Execution::read(Word word, Order order, bool insists, Site site) {
  const Index index = memory_.locate(word);
  const Memory::Seen seen = memory_.load(actor(), index, order, insists);
  record({Operation::load, site, word.address, word.bytes, seen.value, 0, seen.missed});
  note_atomic(index, word, false);
  return seen.value;
}

[[gnu::flatten]] uint64_t Execution::load(Word word, Order order, Site site) {
  begin_step(site);
  const uint64_t value = read(word, order_of(Operation::load, order, site), false, site);
  note_effect(word, false, site);
  return value;
}

[[gnu::flatten]] void Execution::store(Word word, uint64_t value, Order order, Site site) {
  begin_step(site);
  order = order_of(Operation::store, order, site);
  const Index index = memory_.locate(word);
  const bool changes = word.read() != value;
  record({Operation::store, site, word.address, word.bytes, 0, value});
  note_atomic(index, word, true);
  const uint32_t missed = memory_.store(actor(), index, value, order);
  if (options_.tells_story) steps_.back().missed = missed;
  note_effect(word, changes, site);
}

[[gnu::flatten]] uint64_t Execution::update(Word word, cpu::Update kind, uint64_t operand,
                                            Order order, Site site) {
  begin_step(site);
  const Operation operation = operation_of(kind);
  order = order_of(operation, order, site);
  const Index index = memory_.locate(word);
  const Memory::Seen seen = memory_.load_newest(actor(), index, order);
  const uint64_t value = word.updated(seen.value, kind, operand);
  record({operation, site, word.address, word.bytes, seen.value, value, seen.missed});
  note_atomic(index, word, true);
  memory_.write_back(actor(), index, value, order);
  note_effect(word, value != seen.value, site);
  return seen.value;
}

[[gnu::flatten]] uint64_t Execution::compare_exchange(Word word, uint64_t expected,
                                                      uint64_t desired, Order order, Site site) {
  begin_step(site);
  order = order_of(Operation::cas, order, site);
  const Index index = memory_.locate(word);
  const Memory::Seen seen = memory_.load_newest(actor(), index, order);
  const bool swaps = seen.value == expected;
  record({swaps ? Operation::cas : Operation::failed_cas, site, word.address, word.bytes,
          seen.value, desired, seen.missed});
  note_atomic(index, word, swaps);
  if (swaps) memory_.write_back(actor(), index, desired, order);
  note_effect(word, swaps && desired != expected, site);
  return seen.value;
}

// No other thread need run before a plain access: if that could matter, it is a race anyway.
[[gnu::flatten]] void Execution::touch(const void* shared, size_t bytes, cpu::Access kind,
                                       Site site) {
  if (kind == cpu::Access::racy_read) {
    begin_step(site);
  } else {
    count_step();
  }
  const bool writes = kind == cpu::Access::write;
  if (options_.tells_story) [[unlikely]] {
    record({operation_of(kind), site, shared, bytes, value_at(shared, bytes)});
  }
  if (novelty_.is_watching()) [[unlikely]] {
    novelty_.note(shared, bytes);
  }
  if (kind == cpu::Access::racy_read) return;
  if (!races_.note_plain(shared, bytes, access(writes))) interleaver_.end(Ending::race);
  last_write_unsettled_ = writes && options_.tells_story;
}

// Fences.

// Returns false if the fence has been weakened away. A story still shows where it was.
bool Execution::begin_fence(Operation operation, Order& order, Site site) {
  order = order_of(operation, order, site);
  if (order == cpu::seq_cst) {
    begin_step(site);
  } else {
    count_step();
  }
  record({operation, site});
  return order != cpu::relaxed;
}

[[gnu::flatten]] void Execution::fence(Order order, Site site) {
  if (begin_fence(Operation::fence, order, site)) memory_.fence(actor(), order);
}

void Execution::light_fence(Site site) {
  Order order = cpu::seq_cst;
  if (begin_fence(Operation::light_fence, order, site)) memory_.light_fence(actor());
}

void Execution::heavy_fence(Site site) {
  Order order = cpu::seq_cst;
  if (begin_fence(Operation::heavy_fence, order, site)) memory_.heavy_fence(actor());
}

// Waiting.

[[gnu::flatten]] uint32_t Execution::spin_while_equal(Word word, uint64_t& value,
                                                      uint32_t max_spins, Site site) {
  const uint64_t before = value;
  const bool must_wait = word.read() == before;
  if (must_wait) {
    if (max_spins < endless_spins && departs(Question::give_up)) return max_spins;
    record({Operation::spin, site, word.address, word.bytes});
    interleaver_.idle(word.address);
  }
  begin_step(site);
  value = read(word, cpu::relaxed, true, site);
  return must_wait && value == before ? max_spins : 1;
}

[[gnu::noinline]] void Execution::pause(Site site) {
  Polling& polling = polling_[interleaver_.current()];
  polling.repeats = 0;
  count_step();
  if (polling.pauses_allowed > 0) {
    --polling.pauses_allowed;
  } else if (departs(Question::keep_polling)) {
    polling.pauses_allowed = pauses_in_a_bounded_spin;
  } else {
    record({Operation::spin, site});
    interleaver_.idle(nullptr);
  }
}

void Execution::note_spin(Site site) {
  count_step();
  record({Operation::spin, site});
}

void Execution::sleep_for(Nanoseconds time, Site site) {
  time_ += time;
  polling_[interleaver_.current()] = {};
  count_step();
  record({Operation::nap, site});
  if (!departs(Question::give_up)) interleaver_.idle(nullptr);
}

bool Execution::is_nap(Word word, Nanoseconds timeout) const {
  return timeout != cpu::forever && (timeout <= 0 || program_.is_timer(word.address));
}

cpu::WaitResult Execution::wait(Word word, uint32_t expected, Nanoseconds timeout, Site site) {
  if (!is_nap(word, timeout)) return sleep(word, expected, timeout, true, site);
  sleep_for(std::max<Nanoseconds>(timeout, 0), site);
  return cpu::WaitResult::timed_out;
}

// The kernel runs a full fence on the way in, and another as it wakes a sleeper. A timeout may
// strike at once, but never rescues a sleeper later: that would hide a lost wake-up.
cpu::WaitResult Execution::sleep(Word word, uint32_t expected, Nanoseconds timeout,
                                 bool may_return_early, Site site) {
  const bool timed = timeout != cpu::forever;
  begin_step(site);
  memory_.fence(actor(), cpu::seq_cst);
  const Index index = memory_.locate(word);
  const Memory::Seen seen = memory_.load_newest(actor(), index, cpu::relaxed);
  Step step = {
      Operation::decline_sleep, site, word.address, word.bytes, seen.value, 0, seen.missed};
  if (seen.value == expected) {
    const bool returns_early = may_return_early && departs(Question::wake_early);
    step.operation = returns_early ? Operation::return_early : Operation::sleep_on;
  }
  record(step);
  note_atomic(index, word, false);
  if (step.operation == Operation::sleep_on) {
    interleaver_.sleep_on(word.address, timed);
  } else if (step.operation == Operation::return_early && timed) {
    time_ += timeout;
    return cpu::WaitResult::timed_out;
  }
  return cpu::WaitResult::woken;
}

uint32_t Execution::wake(Word word, uint32_t count, Site site) {
  begin_step(site);
  memory_.fence(actor(), cpu::seq_cst);
  uint32_t woken = 0;
  for (ThreadSet rest = interleaver_.wake(word.address, count); rest != 0; rest &= rest - 1) {
    memory_.wake(actor(), first_of(rest));
    ++woken;
  }
  record({Operation::wake, site, word.address, word.bytes, woken});
  return woken;
}

void Execution::note_hidden_change() {
  if (auto* stepper = dynamic_cast<Stepper*>(sim::current_cpu)) stepper->note_hidden_change();
}

void Execution::meet(size_t count) {
  if (auto* stepper = dynamic_cast<Stepper*>(sim::current_cpu)) return stepper->meet(count);
  auto& self = dynamic_cast<Execution&>(*sim::current_cpu);
  self.settle_last_write();
  self.memory_.fence(self.actor(), cpu::seq_cst);
  if (++self.met_count_ < count) {
    self.interleaver_.sleep_on(&self, false);
    self.memory_.fence(self.actor(), cpu::seq_cst);
  } else {
    self.interleaver_.wake(&self, cpu::everyone);
    self.interleaver_.share_turn();
  }
}

}  // namespace shmlab::checker
