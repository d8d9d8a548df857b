#include "daemon/checker/interleaver.hpp"

namespace shmlab::checker {
namespace {

// Whatever the priorities, a thread yields this often, so that one that polls starves nobody.
constexpr uint32_t contests_per_yield = 1024;
// More than the 1000 pauses of PostgreSQL's longest bounded spin.
constexpr uint32_t idle_rounds_max = 1500;

struct Unwind {};

}  // namespace

Interleaver::Interleaver(Program& program, Decisions& decisions)
    : program_(program), decisions_(decisions), thread_count_(program.thread_count()) {
  if (thread_count_ > threads_max) {
    throw UserError("the checker runs at most {} processes, and these settings need {}",
                    threads_max, thread_count_);
  }
  for (size_t thread = 0; thread < thread_count_; ++thread) {
    contexts_[thread] = &fibers_.emplace_back(sim::default_stack_bytes);
  }
}

Ending Interleaver::run(Dispatcher* dispatcher) {
  dispatcher_ = dispatcher;
  const ThreadSet all_threads = only(static_cast<ThreadId>(thread_count_)) - 1;
  for (ThreadSet rest = all_threads; rest != 0; rest &= rest - 1) {
    const ThreadId thread = first_of(rest);
    threads_[thread] = {.point = {thread, 0, 0}};
    contexts_[thread]->reset([this, thread]() -> sim::Context& { return live(thread); });
  }
  threads_[no_thread] = {.point = {no_thread, 0, 0}};
  point_ = &threads_[no_thread].point;
  runnable_ = all_threads;
  idle_ = asleep_ = on_stack_ = 0;
  contests_ = idle_rounds_ = 0;
  ending_ = Ending::finished;
  active_ = this;
  home_.switch_to(successor());
  active_ = nullptr;
  if (error_) {
    unwind();
    std::rethrow_exception(std::exchange(error_, nullptr));
  }
  return ending_;
}

sim::Context& Interleaver::live(ThreadId thread) {
  on_stack_ |= only(thread);
  bool sound = false;
  try {
    sound = program_.run(thread);
  } catch (const Unwind&) {
    sound = false;
  } catch (...) {
    error_ = std::current_exception();
  }
  on_stack_ &= ~only(thread);
  if (!sound) {
    if (!unwinding_) ending_ = Ending::broken;
    return home_;
  }
  runnable_ &= ~only(thread);
  note_change(nullptr);
  return successor();
}

void Interleaver::abandon_thread() {
  active_->on_stack_ &= ~only(active_->current());
  active_->contexts_[active_->current()]->switch_to(active_->home_);
}

void Interleaver::on_crash(int signal_number) {
  if (active_ == nullptr) {
    std::signal(signal_number, SIG_DFL);  // The fault is our own, and will now happen again.
    return;
  }
  active_->ending_ = Ending::crash;
  abandon_thread();
}

void Interleaver::unwind() {
  if (on_stack_ == 0) return;
  const sim::UsingCpu for_destructors(sim::direct_cpu);
  // A thread that stopped inside a destructor cannot be unwound, and is left where it is.
  const std::terminate_handler before = std::set_terminate(abandon_thread);
  active_ = this;
  unwinding_ = true;
  for (ThreadSet rest = on_stack_; rest != 0; rest &= rest - 1) {
    home_.switch_to(enter(first_of(rest)));
  }
  unwinding_ = false;
  on_stack_ = 0;
  std::set_terminate(before);
  active_ = nullptr;
}

sim::Context& Interleaver::enter(ThreadId thread) {
  point_ = &threads_[thread].point;
  has_new_turn_ = true;
  return *contexts_[thread];
}

void Interleaver::switch_to(sim::Context& from, sim::Context& next) {
  if (&from != &next) from.switch_to(next);
  if (unwinding_) throw Unwind();
}

[[gnu::noinline, gnu::flatten]] bool Interleaver::contest_turn(Site site) {
  const ThreadId self = current();
  const bool must_yield = ++contests_ % contests_per_yield == 0;
  const ThreadSet candidates = must_yield ? runnable_ & ~only(self) : runnable_;
  const ThreadId next = decisions_.pick(*point_, candidates, must_yield, site);
  if (next == self) return false;
  switch_to(*contexts_[self], enter(next));
  has_new_turn_ = false;
  return true;
}

// Whom to run when the current thread cannot go on.
sim::Context& Interleaver::successor() {
  ThreadId next = no_thread;
  if (dispatcher_ != nullptr) {
    next = dispatcher_->next(*point_, runnable_);
  } else if (runnable_ != 0) {
    if (is_single(runnable_)) return enter(first_of(runnable_));
    return enter(decisions_.pick(*point_, runnable_, false, {}));
  } else if (idle_ != 0 && ++idle_rounds_ <= idle_rounds_max * std::popcount(idle_)) {
    next = next_of(idle_, current());
  }
  if (next != no_thread) {
    idle_ &= ~only(next);
    runnable_ |= only(next);
    return enter(next);
  }
  if (unfinished() != 0) ending_ = Ending::deadlock;
  return home_;
}

[[gnu::noinline, gnu::flatten]] void Interleaver::block(ThreadSet& among, const void* word) {
  const ThreadId self = current();
  threads_[self].awaited = word;
  runnable_ &= ~only(self);
  among |= only(self);
  switch_to(*contexts_[self], successor());
}

void Interleaver::idle(const void* word) { block(idle_, word); }

void Interleaver::share_turn() {
  sim::Context& self = *contexts_[current()];
  point_ = &threads_[no_thread].point;
  switch_to(self, successor());
}

void Interleaver::pass_turn() {
  sim::Context& self = *contexts_[current()];
  switch_to(self, successor());
}

void Interleaver::resume_idlers(const void* word) {
  for (ThreadSet rest = idle_; rest != 0; rest &= rest - 1) {
    const ThreadId thread = first_of(rest);
    if (threads_[thread].awaited != nullptr && threads_[thread].awaited != word) continue;
    idle_ &= ~only(thread);
    runnable_ |= only(thread);
  }
}

void Interleaver::sleep_on(const void* word, bool timed) {
  threads_[current()].timed = timed;
  block(asleep_, word);
}

ThreadSet Interleaver::wake(const void* word, uint32_t count) {
  ThreadSet sleepers = 0;
  for (ThreadSet rest = asleep_; rest != 0; rest &= rest - 1) {
    if (threads_[first_of(rest)].awaited == word) sleepers |= only(first_of(rest));
  }
  const ThreadSet asleep_before = asleep_;
  for (uint32_t woken = 0; woken < count && sleepers != 0; ++woken) {
    const bool all_get_up = static_cast<uint32_t>(std::popcount(sleepers)) <= count - woken;
    const ThreadId thread =
        all_get_up ? first_of(sleepers) : decisions_.pick_sleeper(*point_, sleepers);
    sleepers &= ~only(thread);
    asleep_ &= ~only(thread);
    runnable_ |= only(thread);
  }
  return asleep_before & ~asleep_;
}

[[gnu::noinline]] void Interleaver::end(Ending ending) {
  ending_ = ending;
  contexts_[current()]->switch_to(home_);
  throw Unwind();
}

}  // namespace shmlab::checker
