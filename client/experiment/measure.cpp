#include "client/experiment/measure.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <csignal>
#include <deque>
#include <list>
#include <map>

#include "client/experiment/progress.hpp"
#include "client/experiment/sizing.hpp"
#include "client/experiment/worker.hpp"
#include "client/harness/input_settings.hpp"
#include "client/native/daemon_link.hpp"
#include "client/native/host_files.hpp"
#include "client/traces/load.hpp"
#include "client/workloads/server/spec.hpp"

namespace shmlab {
namespace {

int interrupt_fd = -1;  // Readable once the user has asked to stop, or to suspend.
volatile std::sig_atomic_t interrupted = 0;
volatile std::sig_atomic_t suspended = 0;

void note_signal(int number) {
  (number == SIGTSTP ? suspended : interrupted) = 1;
  eventfd_write(interrupt_fd, 1);
}

void catch_interrupts() {
  interrupt_fd = checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "watch for interrupts");
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, note_signal);
  for (const int number : {SIGHUP, SIGTSTP}) {
    if (std::signal(number, note_signal) == SIG_IGN) std::signal(number, SIG_IGN);  // As by nohup.
  }
  std::signal(SIGCHLD, SIG_DFL);
}

// Does what Ctrl-Z was pressed for. Returns when the job is continued.
void suspend() {
  eventfd_t ignored = 0;
  eventfd_read(interrupt_fd, &ignored);
  suspended = 0;
  std::signal(SIGTSTP, SIG_DFL);
  std::raise(SIGTSTP);
  std::signal(SIGTSTP, note_signal);
}

constexpr uint32_t seeds_min = 5;

bool chooses_its_seeds(const Settings& settings) {
  return settings.engine() == Engine::model && !settings.has(setting::repeat);
}

uint32_t repeats_of(const Settings& settings) {
  return settings.value_or(setting::repeat, chooses_its_seeds(settings) ? seeds_min : 1);
}

// Five seeds often miss a second steady state, so a prediction that is cheap gets more.
uint32_t seeds_afforded(const std::map<uint32_t, Trial>& first) {
  constexpr uint64_t seeds_max = 12;
  constexpr uint64_t accesses_max = 1'750'000;
  uint64_t accesses = 1;
  for (const auto& [round, trial] : first)
    accesses += trial.prediction ? trial.prediction->accesses : accesses_max;
  return static_cast<uint32_t>(std::min(accesses_max * seeds_min / accesses, seeds_max));
}

PageSources page_sources_of(const Settings& settings) {
  return {.trace = settings.value_or(setting::trace, ""),
          .column = settings.value_or(setting::trace_column, ""),
          .size_column = settings.value_or(setting::trace_size_column, ""),
          .unit_bytes = static_cast<uint64_t>(settings.value_or(setting::trace_unit, 1)),
          .format = settings.value_or(setting::trace_format, ""),
          .preload = settings.value_or(setting::preload, "")};
}

struct Task {
  Measured* point;
  uint32_t round;
  int input_fd;
  const PreparedServer* server = nullptr;
  int reruns = 0;

  const Settings& settings() const { return point->planned->settings; }
  bool only_counts() const { return ignores_the_host(*point->planned); }
};

class Session {
 public:
  // Every file is read before anything is measured, and each only once.
  explicit Session(std::vector<Measured>& points) {
    std::vector<Task> round;
    for (Measured& point : points) {
      const PageInputFile& input = input_of(point.planned->settings);
      point.notes = input.notes;
      point.trace = input.trace;
      round.push_back({&point, 0, input.file.get()});
    }
    prepare_servers(round);
    // The points of a group run next to each other, and every other round runs backwards, so that
    // drift falls on all alike.
    std::ranges::stable_sort(round, {},
                             [](const Task& task) { return task.point->planned->group.baseline; });
    while (!round.empty()) {
      for (Task& task : round) {
        (task.settings().engine() == Engine::native ? native_ : simulated_).push_back(task);
        ++task.round;
      }
      std::erase_if(round,
                    [](const Task& task) { return task.round == repeats_of(task.settings()); });
      std::ranges::reverse(round);
    }
    std::ranges::stable_sort(simulated_, {}, &Task::point);  // Nothing drifts there.
    // On a host that is always busy, running again helps nothing, so it may add only a quarter.
    rerun_budget_ = std::max<size_t>(4, native_.size() / 4);
    Nanoseconds budgets = 0;
    for (const Measured& point : points)
      budgets += point.planned->settings.value_or(setting::budget, 0);
    const size_t lanes = std::clamp<size_t>(simulated_.size(), 1, allowed_cpus().size());
    progress_.emplace(native_.size() + simulated_.size(),
                      static_cast<double>(budgets) / second / static_cast<double>(lanes));
  }

  void run_private() {
    drain(simulated_, allowed_cpus().size());
    drain(native_, std::ranges::all_of(native_, &Task::only_counts) ? allowed_cpus().size() : 1);
  }

  void run_attached(Channel& daemon) {
    rerun_budget_ = 0;  // Other runs on the segment are the purpose, not a disturbance.
    while (const std::optional<Task> task = next(native_)) {
      attempt(*task, [&] {
        Trial trial =
            attach_trial(daemon, task->settings(), task->input_fd, task->round, interrupt_fd);
        if (suspended == 0 || interrupted != 0) return record(*task, std::move(trial));
        native_.push_front(*task);
      });
      if (suspended != 0) suspend();
      progress_->draw();
    }
  }

  // In the order of their rounds and up to the first failure, whatever the number of lanes.
  void hand_over_trials() {
    for (auto& [point, trials] : done_) {
      for (auto& [round, trial] : trials) {
        if (!point->trials.emplace_back(std::move(trial)).violations.empty()) break;
      }
      trials.clear();
    }
  }

 private:
  struct Lane {
    std::optional<Worker> worker;
    std::optional<Task> task;
  };

  const PageInputFile& input_of(const Settings& settings) {
    const PageSources sources = page_sources_of(settings);
    const auto found = inputs_.find(sources);
    if (found != inputs_.end()) return found->second;
    return inputs_.emplace(sources, load_page_input(sources)).first->second;
  }

  // Builds take minutes, so every point's files are checked first.
  void prepare_servers(std::vector<Task>& tasks) {
    for (const Task& task : tasks) {
      if (!task.settings().workload().is_external()) continue;
      if (!preparer_) preparer_.emplace();
      preparer_->check(task.settings());
    }
    for (Task& task : tasks) {
      if (!task.settings().workload().is_external()) continue;
      task.server = &servers_.emplace_back(preparer_->prepare(task.settings(), task.point->notes));
    }
  }

  std::optional<Task> next(std::deque<Task>& queue) {
    while (!queue.empty() && interrupted == 0) {
      const Task task = queue.front();
      queue.pop_front();
      const std::map<uint32_t, Trial>& trials = done_[task.point];
      const auto failed = [&](const auto& entry) {
        return entry.first < task.round && !entry.second.violations.empty();
      };
      if (std::ranges::none_of(trials, failed)) return task;
      progress_->advance();
    }
    return {};
  }

  // An error becomes the result of the task's trial. Gives whether there was none.
  bool attempt(const Task& task, const std::function<void()>& action) {
    try {
      action();
      return true;
    } catch (const UserError& error) {
      task.point->refusal = error.what();
      record(task, {.violations = {{Violation::could_not_run, error.what()}}});
    } catch (const RunError& error) {
      record(task, {.violations = {{Violation::could_not_run, error.what()}}});
    }
    return false;
  }

  void record(Task task, Trial trial) {
    if (task.only_counts()) trial.disturbance.clear();
    if (!trial.disturbance.empty() && trial.violations.empty() && task.reruns < 2 &&
        rerun_budget_ > 0) {
      --rerun_budget_;
      ++task.reruns;
      ++task.point->reruns;
      return native_.push_front(task);
    }
    std::map<uint32_t, Trial>& trials = done_[task.point];
    trials[task.round] = std::move(trial);
    progress_->advance();
    if (!chooses_its_seeds(task.settings()) || trials.size() != seeds_min) return;
    for (task.round = seeds_afforded(trials); task.round-- > seeds_min;) {
      simulated_.push_front(task);
      progress_->extend();
    }
  }

  void fill(Lane& lane, std::deque<Task>& queue) {
    while (!lane.task) {
      const std::optional<Task> task = next(queue);
      if (!task) return;
      const bool started = attempt(*task, [&] {
        if (!lane.worker) lane.worker.emplace(task->settings());
        lane.worker->start(task->settings(), task->round, task->input_fd, task->server);
      });
      if (started) return void(lane.task = task);
      lane.worker.reset();
    }
  }

  void collect(Lane& lane, bool readable) {
    std::optional<Trial> trial;
    const bool alive = attempt(*lane.task, [&] {
      if (!readable) return lane.worker->require_running();
      trial = lane.worker->take_result();
    });
    if (alive && !trial) return;
    if (!alive || lane.task->settings().engine() == Engine::native) lane.worker.reset();
    if (trial) record(*lane.task, std::move(*trial));
    lane.task.reset();
  }

  // A native trial with a gap in it would be wrong, so it starts again. Virtual time can wait.
  static void suspend_lanes(std::list<Lane>& lanes, std::deque<Task>& queue) {
    for (Lane& lane : lanes) {
      if (lane.task && lane.task->settings().engine() == Engine::native) {
        lane.worker.reset();
        queue.push_front(*lane.task);
        lane.task.reset();
      }
      if (lane.worker) lane.worker->signal(SIGSTOP);
    }
    suspend();
    for (const Lane& lane : lanes) {
      if (lane.worker) lane.worker->signal(SIGCONT);
    }
  }

  void drain(std::deque<Task>& queue, size_t lane_count) {
    constexpr int tick_ms = 500;
    std::list<Lane> lanes(lane_count);
    while (interrupted == 0) {
      if (suspended != 0) suspend_lanes(lanes, queue);
      std::vector<pollfd> watched;
      std::vector<Lane*> busy;
      for (Lane& lane : lanes) {
        fill(lane, queue);
        if (!lane.task) continue;
        watched.push_back({lane.worker->fd(), POLLIN});
        busy.push_back(&lane);
      }
      if (busy.empty()) return;
      watched.push_back({interrupt_fd, POLLIN});
      const int ready = poll(watched.data(), watched.size(), tick_ms);
      for (size_t i = 0; i < busy.size(); ++i) {
        if (ready == 0 || watched[i].revents != 0) collect(*busy[i], ready != 0);
      }
      uint64_t schedules = 0;
      for (const Lane& lane : lanes) schedules += lane.task ? lane.worker->schedules_run() : 0;
      progress_->draw(schedules);
    }
  }

  std::optional<ServerPreparer> preparer_;
  std::deque<PreparedServer> servers_;
  std::map<PageSources, PageInputFile> inputs_;
  std::map<Measured*, std::map<uint32_t, Trial>> done_;  // By round.
  std::deque<Task> native_;
  std::deque<Task> simulated_;
  size_t rerun_budget_;
  std::optional<Progress> progress_;
};

}  // namespace

bool measure(std::vector<Measured>& points, Channel* daemon) {
  Session session(points);
  catch_interrupts();
  if (daemon != nullptr) {
    session.run_attached(*daemon);
  } else {
    session.run_private();
  }
  session.hand_over_trials();
  if (std::signal(SIGTSTP, SIG_DFL) == SIG_IGN) std::signal(SIGTSTP, SIG_IGN);
  return interrupted == 0;
}

}  // namespace shmlab
