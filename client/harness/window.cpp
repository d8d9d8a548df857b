#include "client/harness/window.hpp"

namespace shmlab {

Window::Window(const Run& run, Meter meter, Nanoseconds warmup)
    : run_(run),
      meter_(std::move(meter)),
      warmup_(run.settings().value_or(setting::warmup, warmup)) {}

Nanoseconds Window::due() const {
  if (phase_ == Phase::warming_up && warmup_ != cpu::forever) return phase_began_at_ + warmup_;
  if (phase_ == Phase::measuring && run_.settings().has(setting::duration)) {
    return opening_->time + run_.settings()[setting::duration];
  }
  return cpu::forever;
}

void Window::advance() {
  if (phase_ == Phase::starting && warmup_ > 0) return enter(Phase::warming_up);
  phase_ < Phase::measuring ? open() : close();
}

// The counters are read before the phase changes, so that a run of `ops` counts every one of them.
void Window::open() {
  opening_ = meter_(Edge::opening);
  // Processes at the gate have done nothing yet, so the window opens as they are let go.
  if (phase_ == Phase::starting) opening_->time = cpu::now();
  enter(Phase::measuring);
}

void Window::close() {
  if (phase_ == Phase::stopping) return;
  closing_ = meter_(Edge::closing);
  // A run that ended by itself did so before the supervisor noticed.
  if (const std::optional<Nanoseconds> finished_at = run_.finished_at()) {
    closing_ = run_.sample(std::min(*finished_at, closing_.time));
  }
  enter(Phase::stopping);
}

void Window::enter(Phase phase) {
  phase_ = phase;
  phase_began_at_ = cpu::now();
  run_.set_phase(phase);
}

Nanoseconds Window::length() const {
  return opening_ ? std::max<Nanoseconds>(closing_.time - opening_->time, 0) : 0;
}

Trial Window::summarise(const Usage& usage) const {
  return run_.summarise(opening_ ? *opening_ : closing_, closing_, usage);
}

}  // namespace shmlab
