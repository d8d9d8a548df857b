#include "daemon/service/supervisor.hpp"

#include "config/base/text.hpp"
#include "shm/stats/activity.hpp"

namespace shmlab {
namespace {

constexpr Nanoseconds examination_period = 250 * millisecond;
constexpr Nanoseconds background_exit_limit = 10 * second;

}  // namespace

Supervisor::Supervisor(Settings settings, int input_fd, Deliver deliver)
    : settings_(std::move(settings)),
      input_(Mapping::read_only(input_fd)),
      deliver_([this, deliver = std::move(deliver)](RunId id, Trial trial) {
        trial.placement = placement_;
        deliver(id, trial);
      }) {
  cpu::native::calibration = cpu::native::calibrate();
  cpu::native::register_for_heavy_fences();
  map_segment();
}

Supervisor::~Supervisor() { end_all_processes(); }

// A new memfd, not the old one cleared: a process that is slow to die cannot write to it.
void Supervisor::map_segment() {
  segment_.reset();
  memory_.reset();
  memory_ = SharedBlock::create("shmlab-segment", Segment::bytes_needed(settings_));
  segment_.emplace(settings_, memory_->address());
  memory_->place(segment_->layout(), settings_);
  segment_->initialise(PageInput::view(input_.bytes()));
  placement_ = memory_->placement();
  needs_reset_ = false;
}

ProcNumber Supervisor::free_slots(int64_t count) const {
  std::map<int64_t, int64_t> taken = {{segment_->procs().count(), 0}};
  for (const auto& [id, run] : runs_)
    taken[run.first_slot()] = run.run().settings().backend_count();
  int64_t first = segment_->procs().first_backend;
  for (const auto& [start, length] : taken) {
    if (start - first >= count) return static_cast<ProcNumber>(first);
    first = start + length;
  }
  throw RunError("the daemon has no room for {} more processes; its max-backends is {}", count,
                 settings_.text(setting::max_backends));
}

Supervisor::RunId Supervisor::start(RunRequest request) {
  if (needs_reset_) map_segment();
  const ProcNumber first_slot = free_slots(request.point.backend_count());
  SupervisedRun& run =
      runs_.try_emplace(last_id_ + 1, *segment_, std::move(request), first_slot, background_)
          .first->second;
  ++last_id_;
  try {
    start_background(run);
    if (run.parent() == getpid()) {
      const Launcher launcher = run.launcher();
      for (const Process& process : run.run().processes()) run.add_child(launcher.launch(process));
    }
  } catch (const RunError& error) {
    abort({"fork-failed", error.what()});
    throw;
  }
  next_examination_ = cpu::now() + 2 * examination_period;  // Leaves a short trial in peace.
  return last_id_;
}

void Supervisor::start_background(const SupervisedRun& run) {
  if (background_.empty()) segment_->admit_background();
  std::vector<Process> wanted = run.run().background();
  for (const Child& child : background_) {
    std::erase_if(wanted,
                  [&](const Process& each) { return each.number == child.process().number; });
  }
  if (wanted.empty()) return;
  const Launcher launcher = run.launcher();
  for (const Process& process : wanted) {
    run.run().clear_stats(process);
    background_.emplace_back(process, run.run().stats(process), launcher.launch(process), getpid());
  }
}

SupervisedRun* Supervisor::find(RunId id) {
  const auto found = runs_.find(id);
  return found == runs_.end() ? nullptr : &found->second;
}

void Supervisor::note_child_event(pid_t pid, int wait_status) {
  Child* child = nullptr;
  for (auto& [id, run] : runs_) child = child != nullptr ? child : run.find_child(pid);
  for (Child& other : background_) child = other.pid() == pid && !other.gone() ? &other : child;
  if (child == nullptr) return;
  const std::string what_happened = child->note_event(wait_status);
  if (!what_happened.empty()) fail_on(*child, what_happened);
}

void Supervisor::fail_on(const Child& child, const std::string& what_happened) {
  if (auto violation = recorded_violation(child.stats());
      violation && child.stats().state.get() == ProcState::failed) {
    violation->message = child.process().name() + ": " + violation->message;
    return abort(*violation);
  }
  const Catalog* catalog = &segment_->catalog();
  for (const auto& [id, run] : runs_) {
    if (child.process().number - run.first_slot() < run.run().settings().backend_count()) {
      catalog = &run.run().catalog();
    }
  }
  abort({"process-died", fmt::format("{} {}; it {}", child.name(), what_happened,
                                     Activity::of(child.stats(), *catalog).sentence())});
}

void Supervisor::end_all_processes() {
  std::vector<Child*> children;
  for (auto& [id, run] : runs_) {
    for (Child& child : run.children()) children.push_back(&child);
  }
  for (Child& child : background_) children.push_back(&child);
  for (const Child* child : children) child->kill();
  for (Child* child : children) child->await_death();
}

void Supervisor::abort(const Violation& cause) {
  end_all_runs([&](Trial& trial) {
    if (std::ranges::count(trial.violations, cause.message, &Violation::message) == 0)
      trial.violations.push_back(cause);
  });
}

void Supervisor::end_all_runs(const std::function<void(Trial&)>& note_cause) {
  std::map<RunId, Trial> results;
  for (auto& [id, run] : runs_) results[id] = run.result();
  if (leaving_) results[leaving_->id] = std::move(leaving_->trial);
  end_all_processes();
  runs_.clear();
  background_.clear();
  leaving_.reset();
  needs_reset_ = true;
  ++reset_count_;
  for (auto& [id, trial] : results) {
    note_cause(trial);
    deliver_(id, trial);
  }
}

Nanoseconds Supervisor::advance() {
  Nanoseconds next = cpu::forever;
  for (auto position = runs_.begin(); position != runs_.end();) {
    auto& [id, run] = *position++;
    next = std::min(next, run.advance(cpu::now()));
    if (run.all_gone()) retire(id);
  }
  if (leaving_ && std::ranges::all_of(background_, &Child::gone)) finish_leaving();
  if (runs_.empty() && !leaving_) return next;
  if (const Nanoseconds now = cpu::now(); now >= next_examination_) {
    examine(now);
    next_examination_ = cpu::now() + examination_period;
    return now;  // What it found may have ended a run.
  }
  return std::min(next, next_examination_);
}

void Supervisor::examine(Nanoseconds now) {
  if (leaving_ && now > leaving_->since + background_exit_limit) {
    return abort(stall_report("the background processes did not end"));
  }
  for (auto& [id, run] : runs_) {
    const SupervisedRun::Health health = run.examine(now);
    // A debugger's stop is reported to nobody, and a stopped `attach` reports nothing.
    if (run.quiet_time(now) >= examination_period &&
        health != SupervisedRun::Health::queued_after_deadline &&
        (run.parent() != getpid() || health == SupervisedRun::Health::stalled)) {
      for (Child& child : run.children()) {
        const std::string what_happened = child.look_for_event();
        if (!what_happened.empty()) return fail_on(child, what_happened);
      }
      if (run.all_gone()) continue;
    }
    if (health == SupervisedRun::Health::stalled) {
      return abort(stall_report(fmt::format("no progress for {} s", run.quiet_time(now) / second)));
    }
    if (health == SupervisedRun::Health::queued_after_deadline && !segment_->standing()) {
      return end_all_runs([](Trial& trial) {
        trial.warnings.emplace_back(
            "processes still queued a second after the deadline were killed, so the checks at rest "
            "were skipped");
      });
    }
  }
}

Violation Supervisor::stall_report(const std::string& summary) const {
  std::vector<std::string> lines;
  const auto describe = [&](const std::vector<Child>& children, const Catalog& catalog) {
    for (std::string& line : describe_waits(children, catalog)) lines.push_back(std::move(line));
  };
  for (const auto& [id, run] : runs_) describe(run.children(), run.run().catalog());
  describe(background_, segment_->catalog());
  constexpr size_t lines_max = 40;
  if (lines.size() > lines_max) {
    const size_t more = lines.size() - lines_max;
    lines.resize(lines_max);
    lines.push_back(fmt::format("and {} more", more));
  }
  return {"stall", summary + ": " + join(lines, "; ")};
}

void Supervisor::retire(RunId id) {
  SupervisedRun& run = runs_.at(id);
  Trial trial = run.result();
  if (!run.children().empty()) run.run().check_at_rest(trial.violations);
  runs_.erase(id);
  if (!runs_.empty()) return deliver_(id, trial);
  leaving_ = {id, std::move(trial), cpu::now()};
  segment_->stop_background();
}

void Supervisor::finish_leaving() {
  Leaving last = std::move(*leaving_);
  leaving_.reset();
  background_.clear();
  segment_->check_at_rest(last.trial.violations);
  if (!last.trial.violations.empty()) {
    needs_reset_ = true;
    ++reset_count_;
  }
  deliver_(last.id, last.trial);
}

}  // namespace shmlab
