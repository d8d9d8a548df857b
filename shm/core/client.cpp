#include "shm/core/client.hpp"

#include "shm/core/histogram.hpp"

namespace shmlab {

Client::Client(const Setup& setup)
    : random(setup.seed, Draws::Purpose::work),
      delay_random(setup.seed, Draws::Purpose::delays),
      spinlock_strategy(setup.procs.strategies.spinlock),
      lwlock_strategy(setup.procs.strategies.lwlock),
      latch_strategy(setup.procs.strategies.latch),
      lwlock_area(setup.procs.lwlock_areas.at(setup.number)),
      stats_(&setup.procs.stats[setup.number]),
      held_fast_max_(setup.timeline.empty() ? ProcStats::held_max : 0),
      phase_(&setup.phase),
      checking_(setup.settings.engine() == Engine::checker),
      number_(setup.number),
      procs_(setup.procs),
      host_(&setup.host),
      histograms_(setup.histograms),
      timeline_(setup.timeline),
      settings_(setup.settings) {}

void Client::start() {
  if (stats_->state.get() == ProcState::ready) return;
  stats_->state.set(ProcState::ready);
  host_->wait_for_start(*this);
  notice_phase();
}

void Client::finish_work() {
  if (stats_->state.get() == ProcState::done) return;
  stats_->finished_at.set(cpu::now());
  stats_->state.set(ProcState::done);
  host_->wait_for_end(*this);
}

bool Client::notice_phase() {
  const Phase phase = phase_->peek();
  if (phase_seen_ < Phase::measuring && phase >= Phase::measuring) host_->window_opened();
  phase_seen_ = phase;
  stopped_ = phase == Phase::stopping;
  return true;
}

bool Client::sleep_until(Nanoseconds time) {
  while (running()) {
    const Nanoseconds left = time - cpu::now();
    if (left <= 0) return true;
    phase_->wait(phase_seen_, time == cpu::forever ? time : left);
  }
  return false;
}

void Client::raise(MaximumId id, uint64_t value) const {
  auto& maximum = stats_->maxima[static_cast<size_t>(id)];
  if (value > maximum.get() && measuring()) maximum.set(value);
}

void Client::record(HistogramId id, int64_t value, uint64_t weight) const {
  if (histograms_ != nullptr && measuring()) {
    histograms_[static_cast<size_t>(id)].record(value, weight);
  }
}

void Client::record_wait(HistogramId id, Nanoseconds length, Phase began, uint64_t weight) const {
  if (histograms_ != nullptr && has_met_window(began)) {
    histograms_[static_cast<size_t>(id)].record(length, weight);
  }
}

const Value& Client::look_up(const Setting& tuning) {
  return tunings_.emplace_back(&tuning, settings_.value(tuning)).second;
}

void Client::report_violation(std::string_view kind, std::string_view message) const {
  if (stats_->violated.get()) return;
  kind.copy(stats_->violation_kind.data(), stats_->violation_kind.size());
  message.copy(stats_->violation_message.data(), stats_->violation_message.size());
  stats_->violated.set(true);
}

void Client::note_held_slowly(LockId lock_in_mode) const {
  ensure(stats_->held_count.get() < ProcStats::held_max, "too many locks held");
  log({.lock = lock_in_mode, .kind = TimelineEvent::Kind::acquired});
}

Mode Client::note_released_slowly(LockId lock) const {
  const uint32_t count = stats_->held_count.get();
  for (uint32_t position = count; position-- > 0;) {
    const LockId held = LockId::from_bits(stats_->held[position].get());
    if (held.in(lock.mode()) != lock) continue;
    for (; position + 1 < count; ++position) {
      stats_->held[position].set(stats_->held[position + 1].get());
    }
    stats_->held_count.set(count - 1);
    log({.lock = held, .kind = TimelineEvent::Kind::released});
    return held.mode();
  }
  fail("invariant", "released a lock that it does not hold");
}

}  // namespace shmlab
