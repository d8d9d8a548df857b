#include "daemon/model/modelled_run.hpp"

#include "shm/stats/activity.hpp"

namespace shmlab::sim {
namespace {

// As in the daemon. It is longer than the longest sleep of a spinlock's back-off.
constexpr Nanoseconds patience = 3 * second;
// Spinning may take too long to simulate for that time to pass.
constexpr uint64_t accesses_without_progress_max = 200'000'000;
constexpr uint64_t accesses_between_watches = 4'000'000;

}  // namespace

ModelledRun::ModelledRun(const Settings& settings, const PageInput& input, const Machine& machine,
                         uint64_t seed)
    : world_(settings, input),
      computer_(machine, world_.processes().size(), seed),
      seed_(seed),
      foreground_left_(world_.run().processes().size()),
      unfinished_(world_.processes().size()) {
  computer_.caches().share(world_.segment_memory());
  computer_.caches().share(world_.run_memory());
  const Pin pin = settings[setting::pin];
  const Hardware& hardware = computer_.hardware();
  for (const Process& process : world_.processes()) {
    std::optional<uint32_t> cpu;
    if (pin != Pin::none && process.role.kind != RoleKind::background) {
      const uint32_t index = process.number - world_.segment().procs().first_backend;
      cpu = pin == Pin::compact ? index % hardware.cpus : hardware.scattered(index);
    }
    computer_.add_process([this, &process] { live(process); }, cpu);
  }
}

void ModelledRun::live(const Process& process) {
  failed_ |= !world_.run().execute(process, *this, seed_);
  const bool was_last = process.role.kind != RoleKind::background && --foreground_left_ == 0;
  if (failed_ || was_last) computer_.halt();
  note_end_of_work();
  if (was_last) world_.segment().stop_background();
  --unfinished_;
}

void ModelledRun::wait_for_start(Client& client) {
  if (client.number() < client.procs().first_backend) return;
  const Run& run = world_.run();
  if (++at_gate_ == run.processes().size()) computer_.halt();
  while (client.phase().peek() == Phase::starting) client.phase().wait(Phase::starting);
  const auto process =
      std::ranges::lower_bound(run.processes(), client.number(), {}, &Process::number);
  if (const std::optional<Stalls> stalls = run.stalls_of(*process)) {
    computer_.start_stalls(stalls->length, stalls->mean_gap_ns,
                           [count = stalls->count] { count->add(1); });
  }
}

void ModelledRun::wait_for_end(Client& client) {
  note_end_of_work();
  client.sleep_until(cpu::forever);
}

void ModelledRun::note_end_of_work() {
  if (work_is_done_ || world_.run().phase() == Phase::stopping || !world_.run().finished_at())
    return;
  work_is_done_ = true;
  computer_.halt();
}

uint64_t ModelledRun::ops() const {
  uint64_t total = 0;
  for (const Process& process : world_.run().processes()) {
    total += world_.run().stats(process).ops.get();
  }
  return total;
}

bool ModelledRun::run_while(const std::function<bool()>& wanted, Nanoseconds until,
                            uint64_t accesses_max) {
  while (!failed_ && !stuck_ && wanted()) {
    if (now() >= until || computer_.accesses() >= accesses_max) return true;
    if (now() >= next_watch_at_ || computer_.accesses() >= next_watch_accesses_) {
      watch();
    } else if (computer_.run(std::min(until, next_watch_at_),
                             std::min(accesses_max, next_watch_accesses_)) ==
               Computer::Stop::stuck) {
      declare_stuck("deadlock", "processes sleep with nobody left to wake them");
    }
  }
  return false;
}

bool ModelledRun::advance(Nanoseconds until, uint64_t accesses_max) {
  return run_while([&] { return foreground_left_ > 0 && !work_is_done_; }, until, accesses_max);
}

bool ModelledRun::reach_gate() {
  const size_t expected = world_.run().processes().size();
  run_while([&] { return at_gate_ < expected && foreground_left_ > 0; }, cpu::forever, UINT64_MAX);
  return !failed_ && !stuck_;
}

void ModelledRun::finish(Violations& violations) {
  run_while([&] { return unfinished_ > 0; }, cpu::forever, UINT64_MAX);
  if (stuck_) violations.push_back(*stuck_);
  if (failed_ || stuck_) return;
  // The last process may still have stores on their way.
  while (computer_.run(cpu::forever, UINT64_MAX) != Computer::Stop::finished) continue;
  world_.check_at_rest(violations);
}

uint64_t ModelledRun::progress() const {
  const Run& run = world_.run();
  uint64_t total =
      at_gate_ + static_cast<uint64_t>(run.phase()) + world_.processes().size() - unfinished_;
  for (const Process& process : run.processes())
    total += progress_of(run.stats(process), run.catalog());
  return total;
}

bool ModelledRun::all_waiting() const {
  const Run& run = world_.run();
  return std::ranges::all_of(run.processes(), [&](const Process& process) {
    const ProcStats& stats = run.stats(process);
    return stats.state.get() >= ProcState::done ||
           stats.waiting_since.get() != ProcStats::not_waiting;
  });
}

void ModelledRun::watch() {
  next_watch_at_ = now() + patience / 3;
  next_watch_accesses_ = computer_.accesses() + accesses_between_watches;
  if (const uint64_t total = progress(); total != std::exchange(progress_, total)) {
    progressed_at_ = last_busy_at_ = now();
    accesses_at_progress_ = computer_.accesses();
  }
  if (computer_.any_stalled() || !all_waiting()) last_busy_at_ = now();
  // The one waiter that could go on may have to wait for every other's turn on its CPU.
  const Hardware& hardware = computer_.hardware();
  const auto turns = static_cast<Nanoseconds>(world_.processes().size() / hardware.cpus);
  const bool timed_out =
      now() - last_busy_at_ >= patience + turns * nanoseconds_of(hardware.time_slice);
  if (timed_out || computer_.accesses() - accesses_at_progress_ > accesses_without_progress_max) {
    declare_stuck(timed_out ? "deadlock" : "livelock",
                  fmt::format("no process has got anywhere for {:.3g} s of virtual time",
                              static_cast<double>(now() - progressed_at_) / second));
  }
}

void ModelledRun::declare_stuck(std::string kind, std::string message) {
  constexpr size_t story_lines_max = 20;
  stuck_ = {std::move(kind), std::move(message)};
  const Run& run = world_.run();
  std::vector<Process> left = world_.processes();
  std::erase_if(left, [&](const Process& process) {
    return run.stats(process).state.get() == ProcState::finished;
  });
  std::ranges::stable_partition(
      left, [&](const Process& process) { return run.stats(process).held_count.get() > 0; });
  for (const Process& process : std::span(left).first(std::min(left.size(), story_lines_max))) {
    stuck_->story.push_back(process.name() + " " + run.activity(process));
  }
}

}  // namespace shmlab::sim
