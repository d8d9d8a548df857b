// One trial on the model: how long to warm up and to measure, and the result.
#include "client/harness/window.hpp"
#include "daemon/model/batches.hpp"
#include "daemon/model/explain.hpp"
#include "daemon/model/modelled_run.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::sim {
namespace {

// These bound a point that has neither a duration nor an end of its own.
constexpr uint64_t access_budget = 30'000'000;  // About three seconds of the host's time.
constexpr uint64_t warmup_accesses_min = 300'000;
constexpr uint64_t warmup_accesses_max = access_budget / 6;
constexpr uint64_t window_accesses_min = 1'500'000;
constexpr uint64_t warmup_ops_per_client = 10;
constexpr uint64_t window_ops_per_client = 40;
constexpr Nanoseconds warmup_max = 10 * second;
constexpr Nanoseconds window_min = 4 * millisecond;  // A spinlock's back-off sleeps for 1ms.
constexpr Nanoseconds window_max = 3600 * second;
constexpr double stalls_min = 200;
constexpr double settled_within = 0.01;
constexpr double warned_beyond = 0.05;
constexpr int64_t slices_min = 20;

class Prediction {
 public:
  Prediction(const Settings& settings, const PageInput& input, uint32_t trial_number)
      : settings_(settings),
        machine_(load_machine(settings[setting::machine])),
        run_(settings, input, machine_, Random(settings.point_seed(), trial_number).next()),
        window_(
            run_.world().run(), [this](Window::Edge edge) { return read_meters(edge); },
            cpu::forever),
        slice_(static_cast<Nanoseconds>(machine_.time_slice_ns)),
        clients_(settings[setting::clients]),
        open_ended_(!settings.has(setting::duration) && !settings.finite()) {
    const size_t processes = run_.world().run().processes().size();
    oversubscribed_ = processes > machine_.cpu_count();
  }

  Trial make() {
    std::optional<Batches> batches;
    {
      const UsingCpu supervisor(run_.computer());
      if (run_.reach_gate() && open_window()) batches = measure();
      window_.close();
    }
    Violations found;
    run_.finish(found);
    Trial trial = window_.summarise(
        {closing_.cpu_time - opening_.cpu_time, closing_.switches - opening_.switches});
    trial.violations.insert(trial.violations.end(), found.begin(), found.end());
    trial.prediction = explanation_;
    if (!batches) return trial;
    trial.batch_rates = batches->rates();
    if (trial.violations.empty()) warn(trial, *batches);
    return trial;
  }

 private:
  // The machine's totals at one edge of the window.
  struct Meters {
    Nanoseconds time = 0;
    uint64_t ops = 0;
    uint64_t accesses = 0;
    Nanoseconds cpu_time = 0;
    uint64_t switches = 0;
    TimeSplit client_time = {};
  };

  Sample read_meters(Window::Edge edge) {
    const Run& run = run_.world().run();
    Computer& computer = run_.computer();
    Meters meters = {run_.now(), run_.ops(), computer.accesses(), computer.cpu_time(),
                     computer.context_switches()};
    for (uint32_t number = 0; number < run.processes().size(); ++number) {
      if (run.processes()[number].role.kind != RoleKind::client) continue;
      std::ranges::transform(meters.client_time, computer.time_split(number),
                             meters.client_time.begin(), std::plus{});
    }
    if (!opened_) {
      computer.caches().reset_counts();
      opening_ = meters;
      opened_ = true;
    }
    if (edge == Window::Edge::closing) {
      closing_ = meters;
      std::ranges::transform(meters.client_time, opening_.client_time, meters.client_time.begin(),
                             std::minus{});
      explanation_ =
          explain(machine_, run_.world(), computer.caches(), meters.client_time, meters.accesses);
    }
    return run.sample(meters.time);
  }

  // False if the run ends first.
  bool open_window() {
    window_.advance();
    if (window_.phase() == Phase::measuring) return true;
    if (!(window_.due() == cpu::forever ? warm_up() : run_.advance(window_.due()))) return false;
    window_.advance();
    return true;
  }

  // For as long as it takes, since the settings do not say.
  bool warm_up() {
    const Nanoseconds began = run_.now();
    const uint64_t before = run_.computer().accesses();
    for (Nanoseconds length = 10 * microsecond; length < warmup_max; length += length / 4) {
      if (!run_.advance(began + length, before + warmup_accesses_max)) return false;
      const uint64_t accesses = run_.computer().accesses() - before;
      const bool warm = accesses >= warmup_accesses_min &&
                        run_.ops() >= warmup_ops_per_client * clients_ &&
                        length >= (oversubscribed_ ? 2 * slice_ : window_min / 2);
      if (warm || accesses >= warmup_accesses_max) break;
    }
    return true;
  }

  Nanoseconds first_batch_length() const {
    if (!settings_.has(setting::duration)) return microsecond;
    return std::max<Nanoseconds>(settings_[setting::duration] / 20, 1);
  }

  Batches measure() {
    Batches batches(opening_.time, first_batch_length(), opening_.ops);
    const Nanoseconds deadline = window_.due();
    const uint64_t accesses_max = open_ended_ ? opening_.accesses + access_budget : UINT64_MAX;
    while (run_.advance(std::min(batches.next_end(), deadline), accesses_max)) {
      if (run_.now() >= batches.next_end()) batches.add(run_.ops());
      if (run_.now() >= deadline || run_.computer().accesses() >= accesses_max) break;
      if (open_ended_ && settled(batches)) break;
    }
    return batches;
  }

  // Processes that sleep often never use up a slice; for them, each turn on a CPU counts as one.
  bool saw_enough_slices(Nanoseconds window, uint64_t switches) const {
    return !oversubscribed_ || window >= slices_min * slice_ ||
           (window >= 2 * slice_ && switches >= uint64_t{10} * slices_min * machine_.cpu_count());
  }

  // A steady start proves little, so the window must also be long enough for rare events.
  bool settled(const Batches& batches) {
    const Nanoseconds window = run_.now() - opening_.time;
    if (window >= window_max) return true;
    const Computer& computer = run_.computer();
    const double stalls = settings_.value_or(setting::stalls, 0) * clients_;
    return window >= window_min && computer.accesses() - opening_.accesses >= window_accesses_min &&
           run_.ops() - opening_.ops >= window_ops_per_client * clients_ &&
           (stalls == 0 || stalls * static_cast<double>(window) / second >= stalls_min) &&
           saw_enough_slices(window, computer.context_switches() - opening_.switches) &&
           batches.count() >= Batches::enough && batches.uncertainty() <= settled_within;
  }

  void warn(Trial& trial, const Batches& batches) const {
    const Nanoseconds window = window_.length();
    if (!saw_enough_slices(window, closing_.switches - opening_.switches)) {
      trial.warnings.push_back(fmt::format(
          "processes outnumber the {} CPUs, but the run saw under {} time slices; for the full "
          "effect of preemption give --duration {}",
          machine_.cpu_count(), slices_min, spell_time(slices_min * slice_)));
    }
    if (open_ended_ && batches.uncertainty() > warned_beyond) {
      trial.warnings.push_back(
          fmt::format("the prediction had not settled after {:.3g} ms of virtual time; give a "
                      "longer --duration",
                      static_cast<double>(window) / millisecond));
    }
  }

  const Settings& settings_;
  Machine machine_;
  ModelledRun run_;
  Window window_;
  Nanoseconds slice_;
  uint32_t clients_;
  bool open_ended_;
  bool oversubscribed_;
  bool opened_ = false;  // A run that fails early has only a closing edge, which stands for both.
  Meters opening_;
  Meters closing_;
  Explanation explanation_;
};

}  // namespace

Trial predict(const Settings& settings, const PageInput& input, uint32_t trial_number) {
  return Prediction(settings, input, trial_number).make();
}

}  // namespace shmlab::sim
