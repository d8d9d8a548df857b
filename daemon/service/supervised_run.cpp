#include "daemon/service/supervised_run.hpp"

#include <algorithm>

#include "shm/stats/activity.hpp"

namespace shmlab {
namespace {

constexpr Nanoseconds grace_after_deadline = second;

bool is_waiting(const Child& child) {
  return !child.gone() && child.stats().waiting_since.get() != ProcStats::not_waiting;
}

}  // namespace

SupervisedRun::SupervisedRun(const Segment& segment, RunRequest request, ProcNumber first_slot,
                             const std::vector<Child>& background)
    : segment_(segment),
      background_(background),
      request_(std::move(request)),
      first_slot_(first_slot),
      input_(Mapping::read_only(request_.input.get())),
      memory_(SharedBlock::create(
          "shmlab-run",
          Run::bytes_needed(segment, request_.point, PageInput::view(input_.bytes())))),
      run_(segment, request_.point, memory_.address(), first_slot, PageInput::view(input_.bytes())),
      created_at_(cpu::now()),
      phase_began_at_(created_at_),
      watchdog_(request_.point, created_at_) {
  memory_.place(run_.layout(), segment.settings());
  run_.initialise();
  for (const Process& process : run_.processes()) run_.clear_stats(process);
}

void SupervisedRun::add_child(pid_t pid) {
  if (pid <= 0 || children_.size() == run_.processes().size()) {
    throw UserError("pid {} is not a process of this run", pid);
  }
  const Process& process = run_.processes()[children_.size()];
  children_.emplace_back(process, run_.stats(process), pid, request_.parent);
}

bool SupervisedRun::all_gone() const {
  const bool all_known = children_.size() == run_.processes().size() ||
                         (children_.empty() && phase_ == Phase::stopping);
  return all_known && std::ranges::all_of(children_, &Child::gone);
}

bool SupervisedRun::all_ready() const {
  const auto ready = [](const Child& child) {
    return child.stats().state.get() != ProcState::starting;
  };
  return children_.size() == run_.processes().size() && std::ranges::all_of(children_, ready) &&
         std::ranges::all_of(background_, ready);
}

void SupervisedRun::enter(Phase phase) {
  phase_ = phase;
  phase_began_at_ = cpu::now();
  run_.set_phase(phase);
}

Nanoseconds SupervisedRun::advance(Nanoseconds now) {
  const Settings& point = request_.point;
  const Nanoseconds warmup = point.has("warmup") ? point.time("warmup") : 0;
  if (phase_ == Phase::starting) {
    if (!all_ready()) return now + millisecond;
    if (warmup > 0) {
      enter(Phase::warming_up);
    } else {
      open_window();
    }
  }
  if (phase_ == Phase::warming_up) {
    if (now < phase_began_at_ + warmup) return phase_began_at_ + warmup;
    open_window();
  }
  if (phase_ == Phase::measuring && point.has("duration")) {
    const Nanoseconds deadline = opening_->sample.time + point.time("duration");
    if (now < deadline) return deadline;
    finish();
  }
  return cpu::forever;
}

void SupervisedRun::read_counters(Edge& edge) const {
  // If the daemon loses its CPU halfway through, the counts do not belong to the time.
  const auto quick = static_cast<Nanoseconds>(200 + 2 * children_.size()) * microsecond;
  for (int attempt = 0; attempt < 4; ++attempt) {
    edge.cpu_times.clear();
    const Nanoseconds began = cpu::now();
    for (const auto* group : {&children_, &background_}) {
      for (const Child& child : *group) edge.cpu_times.push_back(child.cpu_time());
    }
    edge.sample = run_.sample(cpu::now());
    if (cpu::now() - began < quick) return;
  }
}

// The counters are read before the phase changes, so that a run of `ops` counts every one of them.
void SupervisedRun::open_window() {
  opening_.emplace().load = HostLoad::read();
  read_counters(*opening_);
  // Processes at the gate have done nothing yet, so the window opens as they are let go.
  if (phase_ == Phase::starting) opening_->sample.time = cpu::now();
  enter(Phase::measuring);
}

void SupervisedRun::finish() {
  if (closing_) return;
  read_counters(closing_.emplace());
  const bool ended_by_itself =
      !children_.empty() && std::ranges::all_of(children_, [](auto& child) {
        return child.stats().state.get() == ProcState::finished;
      });
  if (ended_by_itself && opening_) {
    closing_->sample = run_.sample(std::min(run_.finished_at(), closing_->sample.time));
  }
  enter(Phase::stopping);
  closing_->load = HostLoad::read();
}

uint64_t SupervisedRun::progress() const {
  uint64_t total = static_cast<uint64_t>(phase_) + children_.size();
  for (const Child& child : children_) {
    total += progress_of(child.stats(), run_.catalog()) + (child.gone() ? 1 : 0);
  }
  return total;
}

SupervisedRun::Health SupervisedRun::examine(Nanoseconds now) {
  const Watchdog::Verdict verdict = watchdog_.look(now, progress(), children_);
  if (verdict == Watchdog::Verdict::stalled) return Health::stalled;
  const bool overdue = phase_ == Phase::stopping && now > phase_began_at_ + grace_after_deadline;
  return overdue && verdict == Watchdog::Verdict::live && std::ranges::any_of(children_, is_waiting)
             ? Health::queued_after_deadline
             : Health::well;
}

Trial SupervisedRun::result() {
  finish();
  const Edge& end = *closing_;
  const Edge& begin = opening_ ? *opening_ : end;
  const Nanoseconds window = std::max<Nanoseconds>(end.sample.time - begin.sample.time, 0);
  Nanoseconds cpu_time = 0;
  for (size_t i = 0; i < std::min(begin.cpu_times.size(), end.cpu_times.size()); ++i) {
    // The kernel updates a running process's clock only at each tick.
    cpu_time += std::clamp<Nanoseconds>(end.cpu_times[i] - begin.cpu_times[i], 0, window);
  }
  uint64_t switches = 0;
  for (const Child& child : children_) switches += child.stats().context_switches.get();

  Figures measured = {{"cpu_seconds", static_cast<double>(cpu_time) / second}};
  // A process counts its own as it ends.
  if (all_gone()) measured["context_switches"] = static_cast<double>(switches);
  Trial trial = run_.summarise(begin.sample, end.sample, measured);
  trial.disturbance =
      describe_disturbance(begin.load, end.load, cpu_time, static_cast<int64_t>(children_.size()));
  return trial;
}

}  // namespace shmlab
