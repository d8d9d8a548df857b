// One trial on the model: how long to warm up and to measure, and the result.
#include "client/harness/window.hpp"
#include "daemon/model/explain.hpp"
#include "daemon/model/modelled_run.hpp"
#include "daemon/model/steady_state.hpp"
#include "daemon/model/world_names.hpp"
#include "daemon/sim/engines.hpp"

namespace shmlab::sim {
namespace {

// These are for each seed. A `repeat` of fewer than ten gives each of them more.
constexpr uint32_t usual_seeds = 10;
constexpr uint64_t warmup_accesses_min = 50'000;
constexpr uint64_t warmup_accesses_max = 2'000'000;
constexpr uint64_t window_accesses_min = 110'000;
constexpr uint64_t window_accesses_max = 5'000'000;
constexpr uint64_t warmup_ops_per_client = 4;

constexpr Nanoseconds warmup_max = 10 * second;
constexpr Nanoseconds window_max = 3600 * second;
constexpr Nanoseconds cold_start_max = 2 * millisecond;

class Prediction {
 public:
  Prediction(const Settings& settings, const PageInput& input)
      : settings_(settings),
        machine_(load_machine(settings[setting::machine])),
        run_(settings, input, machine_, settings.point_seed()),
        window_(
            run_.world().run(), [this](Window::Edge edge) { return read_meters(edge); },
            cpu::forever),
        clients_(settings[setting::clients]),
        scale_((usual_seeds - 1) / settings.value_or(setting::repeat, usual_seeds) + 1),
        open_ended_(!settings.has(setting::duration) && !settings.finite()) {
    rhythm_ = rhythm_of(settings, machine_, run_.world().run().processes().size());
  }

  Trial make() {
    std::optional<Batches> batches;
    {
      const UsingCpu supervisor(run_.computer());
      if (run_.reach_gate() && open_window()) batches = measure();
      window_.close();
    }
    const std::optional<Settling> settled =
        batches && !settings_.finite() ? std::optional(settling(*batches)) : std::nullopt;
    Violations found;
    run_.finish(found);
    Trial trial = window_.summarise(
        {closing_.cpu_time - opening_.cpu_time, closing_.switches - opening_.switches});
    trial.violations.insert(trial.violations.end(), found.begin(), found.end());
    trial.prediction = explanation_;
    trial.settling = settled;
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
      explanation_ = explain(machine_, settings_.workload().evidence,
                             WorldNames(run_.world(), computer.caches()), computer.caches(),
                             meters.client_time, meters.accesses);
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
    Computer& computer = run_.computer();
    const Nanoseconds began = run_.now();
    const uint64_t before = computer.accesses();
    const uint64_t accesses_max = before + warmup_accesses_max;
    for (Nanoseconds length = 10 * microsecond; length < warmup_max; length += length / 4) {
      const Nanoseconds cpu_before = computer.cpu_time();
      const uint64_t first_uses_before = computer.caches().first_uses();
      if (!run_.advance(began + length, accesses_max)) return false;
      // A first pass over the data can be as steady as all later ones, and much slower.
      const double cold_ns =
          static_cast<double>(computer.caches().first_uses() - first_uses_before) *
          machine_.memory_ns;
      const bool is_cold = cold_ns > 0.1 * static_cast<double>(computer.cpu_time() - cpu_before);
      const bool warm = computer.accesses() - before >= scale_ * warmup_accesses_min &&
                        run_.ops() >= warmup_ops_per_client * clients_ &&
                        length >= std::max({rhythm_.time_slice, 2 * computer.longest_nap(),
                                            is_cold ? cold_start_max : 0});
      if (warm || computer.accesses() >= accesses_max) break;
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
    const uint64_t accesses_max =
        open_ended_ ? opening_.accesses + (scale_ + 1) / 2 * window_accesses_max : UINT64_MAX;
    while (run_.advance(std::min(batches.next_end(), deadline), accesses_max)) {
      if (run_.now() >= batches.next_end()) batches.add(run_.ops());
      if (run_.now() >= deadline || run_.computer().accesses() >= accesses_max) break;
      if (open_ended_ && settled(batches)) break;
    }
    return batches;
  }

  bool settled(const Batches& batches) {
    const Nanoseconds window = run_.now() - opening_.time;
    if (window >= window_max) return true;
    const Computer& computer = run_.computer();
    return computer.accesses() - opening_.accesses >= scale_ * window_accesses_min &&
           has_settled(rhythm_,
                       {window, run_.ops() - opening_.ops,
                        computer.context_switches() - opening_.switches, computer.longest_nap()},
                       batches);
  }

  Settling settling(const Batches& batches) {
    return settling_of(rhythm_,
                       {window_.length(), closing_.ops - opening_.ops,
                        closing_.switches - opening_.switches, run_.computer().longest_nap()},
                       batches, open_ended_);
  }

  const Settings& settings_;
  Machine machine_;
  ModelledRun run_;
  Window window_;
  Rhythm rhythm_;
  uint32_t clients_;
  uint64_t scale_;
  bool open_ended_;
  bool opened_ = false;  // A run that fails early has only a closing edge, which stands for both.
  Meters opening_;
  Meters closing_;
  Explanation explanation_;
};

}  // namespace

Trial predict(const Settings& settings, const PageInput& input, uint32_t trial_number) {
  // Set-up draws from the seed too, and an interval must cover what that varies.
  Settings own = settings;
  own.set(setting::seed, std::to_string(seed_of_trial(settings, trial_number)));
  return Prediction(own, input).make();
}

}  // namespace shmlab::sim
