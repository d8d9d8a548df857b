// One trial on the model: how long to warm up and to measure, and the result.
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
        machine_(load_machine(settings.text("machine"))),
        run_(settings, input, machine_, Random(settings.point_seed(), trial_number).next()),
        slice_(static_cast<Nanoseconds>(machine_.time_slice_ns)),
        clients_(settings.count("clients")),
        open_ended_(!settings.has("duration") && !settings.finite()) {
    const size_t processes = run_.world().run().processes().size();
    oversubscribed_ = processes > machine_.cpu_count();
  }

  Trial make() {
    const bool started = run_.reach_gate() && warm_up();
    run_.computer().caches().reset_counts();
    const Edge begin = edge();
    Batches batches(run_.now(), first_batch_length(), run_.ops());
    if (started) measure(begin, batches);
    const Edge end = edge();
    TimeSplit client_time = {};
    std::ranges::transform(end.client_time, begin.client_time, client_time.begin(), std::minus{});
    std::string explanation = explain(machine_, run_.world(), run_.computer().caches(), client_time,
                                      run_.computer().accesses());

    Violations found;
    run_.finish(found);
    Trial trial = run_.world().run().summarise(
        begin.sample, end.sample,
        {{"cpu_seconds", static_cast<double>(end.cpu_time - begin.cpu_time) / second},
         {"context_switches", static_cast<double>(end.switches - begin.switches)}});
    trial.violations.insert(trial.violations.end(), found.begin(), found.end());
    trial.batch_rates = batches.rates();
    trial.extra["prediction"] = std::move(explanation);
    if (trial.violations.empty()) warn(trial, begin, end, batches);
    return trial;
  }

 private:
  // The totals at one end of the window.
  struct Edge {
    Sample sample;
    uint64_t ops;
    uint64_t accesses;
    Nanoseconds cpu_time;
    uint64_t switches;
    TimeSplit client_time = {};
  };

  Edge edge() {
    const Run& run = run_.world().run();
    const Computer& computer = run_.computer();
    Edge edge = {run.sample(run_.now()), run_.ops(), computer.accesses(), computer.cpu_time(),
                 computer.context_switches()};
    for (uint32_t number = 0; number < run.processes().size(); ++number) {
      if (run.processes()[number].role.kind != RoleKind::client) continue;
      std::ranges::transform(edge.client_time, computer.time_split(number),
                             edge.client_time.begin(), std::plus{});
    }
    return edge;
  }

  bool warm_up() {
    const Nanoseconds began = run_.now();
    if (settings_.has("warmup")) {
      if (settings_.time("warmup") == 0) return true;
      run_.set_phase(Phase::warming_up);
      return run_.advance(began + settings_.time("warmup"));
    }
    run_.set_phase(Phase::warming_up);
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
    if (!settings_.has("duration")) return microsecond;
    return std::max<Nanoseconds>(settings_.time("duration") / 20, 1);
  }

  void measure(const Edge& begin, Batches& batches) {
    run_.set_phase(Phase::measuring);
    const Nanoseconds deadline =
        settings_.has("duration") ? begin.sample.time + settings_.time("duration") : cpu::forever;
    const uint64_t accesses_max = open_ended_ ? begin.accesses + access_budget : UINT64_MAX;
    while (run_.advance(std::min(batches.next_end(), deadline), accesses_max)) {
      if (run_.now() >= batches.next_end()) batches.add(run_.ops());
      if (run_.now() >= deadline || run_.computer().accesses() >= accesses_max) return;
      if (open_ended_ && settled(begin, batches)) return;
    }
  }

  // Processes that sleep often never use up a slice; for them, each turn on a CPU counts as one.
  bool saw_enough_slices(Nanoseconds window, uint64_t switches) const {
    return !oversubscribed_ || window >= slices_min * slice_ ||
           (window >= 2 * slice_ && switches >= uint64_t{10} * slices_min * machine_.cpu_count());
  }

  // A steady start proves little, so the window must also be long enough for rare events.
  bool settled(const Edge& begin, const Batches& batches) {
    const Nanoseconds window = run_.now() - begin.sample.time;
    if (window >= window_max) return true;
    const Computer& computer = run_.computer();
    const double stalls = settings_.has("stalls") ? settings_.number("stalls") * clients_ : 0;
    return window >= window_min && computer.accesses() - begin.accesses >= window_accesses_min &&
           run_.ops() - begin.ops >= window_ops_per_client * clients_ &&
           (stalls == 0 || stalls * static_cast<double>(window) / second >= stalls_min) &&
           saw_enough_slices(window, computer.context_switches() - begin.switches) &&
           batches.count() >= Batches::enough && batches.uncertainty() <= settled_within;
  }

  void warn(Trial& trial, const Edge& begin, const Edge& end, const Batches& batches) const {
    const Nanoseconds window = end.sample.time - begin.sample.time;
    if (!saw_enough_slices(window, end.switches - begin.switches)) {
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
  Nanoseconds slice_;
  uint32_t clients_;
  bool open_ended_;
  bool oversubscribed_;
};

}  // namespace

Trial predict(const Settings& settings, const PageInput& input, uint32_t trial_number) {
  return Prediction(settings, input, trial_number).make();
}

}  // namespace shmlab::sim
