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
      window_(run_, [this](Window::Edge edge) { return read_meters(edge); }),
      created_at_(cpu::now()),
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
  positions_[pid] = children_.size();
  children_.emplace_back(process, run_.stats(process), pid, request_.parent);
}

Child* SupervisedRun::find_child(pid_t pid) {
  const auto found = positions_.find(pid);
  return found == positions_.end() || children_[found->second].gone() ? nullptr
                                                                      : &children_[found->second];
}

bool SupervisedRun::all_gone() {
  while (first_living_ < children_.size() && children_[first_living_].gone()) ++first_living_;
  const bool all_known = children_.size() == run_.processes().size() ||
                         (children_.empty() && phase() == Phase::stopping);
  return all_known && first_living_ == children_.size();
}

bool SupervisedRun::all_ready() const {
  const auto ready = [](const Child& child) {
    return child.stats().state.get() != ProcState::starting;
  };
  return children_.size() == run_.processes().size() && std::ranges::all_of(children_, ready) &&
         std::ranges::all_of(background_, ready);
}

Nanoseconds SupervisedRun::advance(Nanoseconds now) {
  if (phase() == Phase::starting) {
    if (!all_ready()) return now + millisecond;
    window_.advance();
  }
  if (run_.finished_at()) finish();
  if (now >= window_.due()) phase() == Phase::measuring ? finish() : window_.advance();
  return window_.due();
}

// The host's load takes longest to read, so that is done outside the window.
Sample SupervisedRun::read_meters(Window::Edge edge) {
  Meters& meters =
      edge == Window::Edge::opening ? opening_.emplace(Meters{.load = HostLoad::read()}) : closing_;
  // If the daemon loses its CPU halfway through, the counts do not belong to the time.
  const auto quick = static_cast<Nanoseconds>(200 + 2 * children_.size()) * microsecond;
  for (int attempts_left = 3;; --attempts_left) {
    meters.cpu_times.clear();
    const Nanoseconds began = cpu::now();
    for (const auto* group : {&std::as_const(children_), &background_}) {
      for (const Child& child : *group) meters.cpu_times.push_back(child.cpu_time());
    }
    Sample sample = run_.sample(cpu::now());
    if (cpu::now() - began < quick || attempts_left == 0) return sample;
  }
}

void SupervisedRun::finish() {
  if (phase() == Phase::stopping) return;
  window_.close();
  closing_.load = HostLoad::read();
}

uint64_t SupervisedRun::progress() const {
  uint64_t total = static_cast<uint64_t>(phase()) + children_.size();
  for (const Child& child : children_) {
    total += progress_of(child.stats(), run_.catalog()) + (child.gone() ? 1 : 0);
  }
  return total;
}

SupervisedRun::Health SupervisedRun::examine(Nanoseconds now) {
  const Watchdog::Verdict verdict = watchdog_.look(now, progress(), children_);
  if (verdict == Watchdog::Verdict::stalled) return Health::stalled;
  const bool overdue =
      phase() == Phase::stopping && now > window_.phase_began_at() + grace_after_deadline;
  return overdue && verdict == Watchdog::Verdict::live && std::ranges::any_of(children_, is_waiting)
             ? Health::queued_after_deadline
             : Health::well;
}

Trial SupervisedRun::result() {
  finish();
  const Meters& end = closing_;
  const Meters& begin = opening_ ? *opening_ : end;
  Nanoseconds cpu_time = 0;
  for (size_t i = 0; i < std::min(begin.cpu_times.size(), end.cpu_times.size()); ++i) {
    // The kernel updates a running process's clock only at each tick.
    cpu_time += std::clamp<Nanoseconds>(end.cpu_times[i] - begin.cpu_times[i], 0, window_.length());
  }
  uint64_t switches = 0;
  for (const Child& child : children_) switches += child.stats().context_switches.get();

  Usage usage = {cpu_time};
  // A process counts its own as it ends.
  if (all_gone()) usage.context_switches = switches;
  Trial trial = window_.summarise(usage);
  trial.disturbance =
      describe_disturbance(begin.load, end.load, cpu_time, static_cast<int64_t>(children_.size()));
  return trial;
}

}  // namespace shmlab
