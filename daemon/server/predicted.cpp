// A trial on the model. All but the warm-up and the window is untimed: the server's start, its
// connections and their first transactions, and what is asked of it at the end.
#include "client/harness/general_metrics.hpp"
#include "client/workloads/server/spec.hpp"
#include "daemon/model/steady_state.hpp"
#include "daemon/server/modelled_programs.hpp"
#include "daemon/server/names.hpp"
#include "daemon/server/tally.hpp"

namespace shmlab::sim {
namespace {

constexpr uint32_t usual_seeds = 5;
// A prepared statement is planned anew five times, and then gets the plan that it keeps.
constexpr uint64_t untimed_ops_prepared = 7;
constexpr uint64_t untimed_ops_simple = 2;
constexpr uint64_t warmup_ops_per_client = 4;
constexpr uint64_t warmup_ops_min = 200;
constexpr uint64_t window_ops_min = 400;
constexpr Nanoseconds window_max = 3600 * second;
constexpr Nanoseconds patience_cost_min = 60 * second;

class ServerPrediction {
 public:
  ServerPrediction(const Settings& settings, const WorkingCopy& copy, uint64_t seed)
      : settings_(settings),
        machine_(load_machine(settings[setting::machine])),
        clients_(settings[setting::clients]),
        at_fixed_rate_(settings.has(setting::rate)),
        open_ended_(!settings.has(setting::duration)),
        budget_(settings[setting::budget] / settings.value_or(setting::repeat, usual_seeds)),
        random_(seed, 2),
        states_(clients_),
        guests_(machine_, options(seed)),
        programs_(guests_, settings[setting::drivers] == DriverPlace::remote,
                  std::max(open_ended_ ? budget_ : limit_of(setting::budget), patience_cost_min)),
        bench_(programs_, copy, settings, seed) {}

  Trial make() {
    pgbench_ = bench_.start_clients(clients_);
    prime();
    warm_up();
    const Meters opening = read_meters();
    tally_.emplace(clients_);
    guests_.begin_profile();
    const Batches batches = measure(opening);
    const Profile profile = guests_.end_profile();
    const Meters closing = read_meters();
    Trial trial = std::exchange(tally_, std::nullopt)->trial(closing.time - opening.time);
    trial.metrics[cpu_metric.name] =
        static_cast<double>(closing.cpu_time - opening.cpu_time) / second;
    trial.metrics[switches_metric.name] = static_cast<double>(closing.switches - opening.switches);
    trial.settling = settling_of(rhythm(), so_far(opening), batches, open_ended_);

    full_pace_at_ops_ = UINT64_MAX;
    guests_.set_pace(pace_untimed);
    bench_.ask_clients_to_stop();
    bench_.server().finish(pgbench_);
    const Caches& caches = guests_.computer().caches();
    const ServerNames names(bench_, guests_.first_of(0), caches, profile);
    names.waits().put_in(trial);
    TimeSplit client_time = {};
    std::ranges::transform(closing.client_time, opening.client_time, client_time.begin(),
                           std::minus{});
    trial.prediction = explain(machine_, settings_.workload().evidence, names, caches, client_time,
                               closing.accesses - opening.accesses);
    if (!bench_.has_names()) {
      trial.warnings.emplace_back(
          "its locks and waits have no names: the module that gives them does not compile with "
          "this source");
    }
    bench_.check(trial);
    return trial;
  }

 private:
  struct Meters {
    Nanoseconds time;
    uint64_t ops;
    uint64_t accesses;
    Nanoseconds cpu_time;
    uint64_t switches;
    TimeSplit client_time = {};
  };
  struct ClientState {
    uint64_t ops = 0;
    Nanoseconds last_ended_at = 0;
  };

  Guests::Options options(uint64_t seed) {
    const bool is_remote = settings_[setting::drivers] == DriverPlace::remote;
    return {.seed = seed,
            .flush_time = settings_[setting::commit_time],
            .remote_cpus = is_remote ? std::min(clients_, Machine::cpus_max - 1) : 0,
            .remote_round_trip = settings_[setting::round_trip],
            .tally = Bench::log_prefix,
            .on_line = [this](const Guest& /*guest*/, std::string_view line) { count(line); },
            .is_client = [this](const Guest& guest) { return programs_.is_client(guest); }};
  }

  Rhythm rhythm() const { return rhythm_of(settings_, machine_, clients_); }

  WindowSoFar so_far(const Meters& opening) {
    return {guests_.now() - opening.time, ops_ - opening.ops,
            guests_.computer().context_switches() - opening.switches, guests_.longest_nap()};
  }

  Meters read_meters() {
    Computer& computer = guests_.computer();
    Meters meters = {guests_.now(), ops_, computer.accesses(), computer.cpu_time(),
                     computer.context_switches()};
    for (const Guest& guest : guests_.all()) {
      if (!guest.memory.is_client) continue;
      std::ranges::transform(meters.client_time, computer.time_split(guest.task),
                             meters.client_time.begin(), std::plus{});
    }
    return meters;
  }

  // On the proxy of the client's thread of pgbench.
  void count(std::string_view line) {
    const std::optional<LoggedTransaction> done = LoggedTransaction::parse(line);
    if (!done) return;
    programs_.note_progress();
    ClientState& client = states_.at(done->client);
    // Flat out, each transaction begins as the last ends, and we have the finer clock.
    const Nanoseconds took = guests_.now() - std::exchange(client.last_ended_at, guests_.now());
    if (tally_) tally_->add(done->client, done->latency && !at_fixed_rate_ ? took : done->latency);
    ops_ += done->latency ? 1 : 0;
    if (ops_ == full_pace_at_ops_) guests_.set_pace(pace_full);
    if (ops_ == halt_at_ops_) guests_.computer().halt();
    if (++client.ops == untimed_ops() && gate_ == 0) wait_at_gate(client);
  }

  uint64_t untimed_ops() const { return is_prepared_ ? untimed_ops_prepared : untimed_ops_simple; }

  // The first to connect would otherwise run on, at the host's expense. They leave out of step.
  void wait_at_gate(ClientState& client) {
    Computer& computer = guests_.computer();
    if (++primed_ == clients_) computer.halt();
    if (at_fixed_rate_) return;
    computer.wait({&gate_, sizeof gate_}, 0, second, {});
    computer.sleep_for(random_.below(100 * microsecond), {});
    client.last_ended_at = guests_.now();
  }

  // Gives false at the cost.
  bool advance(Nanoseconds until, Nanoseconds cost_max) {
    guests_.run(std::min(until, guests_.now() + second),
                std::min(cost_max, guests_.cost() + second));
    bench_.server().require_running(pgbench_);
    programs_.watch();
    return guests_.cost() < cost_max;
  }

  Nanoseconds after_share_of_budget(double share) const {
    const Nanoseconds budget = open_ended_ ? budget_ : patience_cost_min;
    return guests_.cost() + std::llround(share * static_cast<double>(budget));
  }

  // Fills each backend's private caches. Connecting is not charged to the budget.
  void prime() {
    const auto has_begun = [](const ClientState& client) { return client.ops > 0; };
    while (!std::ranges::all_of(states_, has_begun) &&
           advance(guests_.now() + millisecond, cpu::forever))
      continue;
    const Nanoseconds cost_max = after_share_of_budget(0.15);
    while (primed_ < clients_ && advance(cpu::forever, cost_max)) continue;
    gate_ = 1;
    guests_.computer().wake({&gate_, sizeof gate_}, clients_, {});
  }

  void warm_up() {
    const uint64_t wanted = std::max(warmup_ops_per_client * clients_, warmup_ops_min);
    const Nanoseconds began = guests_.now();
    // Until then the runtime learns what the words are used for, and runs ahead through few.
    if (settings_[setting::run_ahead]) full_pace_at_ops_ = ops_ + wanted / 2;
    guests_.set_pace(settings_[setting::run_ahead] ? pace_careful : pace_lockstep);
    const bool is_given = settings_.has(setting::warmup);
    const Nanoseconds cost_max = is_given ? cpu::forever : after_share_of_budget(0.3);
    if (!is_given) halt_at_ops_ = ops_ + wanted;
    while (!is_given && ops_ < halt_at_ops_ && advance(cpu::forever, cost_max)) continue;
    const Nanoseconds end = began + settings_.value_or(setting::warmup, rhythm().time_slice);
    while (guests_.now() < end && advance(end, cost_max)) continue;
  }

  Batches measure(const Meters& opening) {
    const Nanoseconds length = settings_.value_or(setting::duration, window_max);
    const Nanoseconds deadline = opening.time + length;
    const Nanoseconds cost_max = open_ended_ ? after_share_of_budget(0.55) : cpu::forever;
    Batches batches(opening.time, open_ended_ ? microsecond : std::max<Nanoseconds>(length / 20, 1),
                    ops_);
    while (advance(std::min(batches.next_end(), deadline), cost_max) && guests_.now() < deadline) {
      if (guests_.now() < batches.next_end()) continue;
      batches.add(ops_);
      const bool is_long = open_ended_ && ops_ - opening.ops >= window_ops_min;
      if (is_long && has_settled(rhythm(), so_far(opening), batches)) break;
    }
    return batches;
  }

  const Settings& settings_;
  Machine machine_;
  uint32_t clients_;
  bool at_fixed_rate_;
  bool open_ended_;
  bool is_prepared_ = settings_[setting::protocol] == "prepared";
  Nanoseconds budget_;  // For this seed.
  Random random_;
  std::vector<ClientState> states_;
  uint64_t ops_ = 0;
  uint64_t halt_at_ops_ = UINT64_MAX;
  uint64_t full_pace_at_ops_ = UINT64_MAX;
  uint32_t primed_ = 0;
  uint32_t gate_ = 0;
  std::optional<Tally> tally_;  // Within the window.
  Guests guests_;
  ModelledPrograms programs_;
  Bench bench_;
  Server::Running pgbench_;
};

}  // namespace

Trial predict_server(const Settings& settings, const WorkingCopy& copy, uint64_t seed) {
  return ServerPrediction(settings, copy, seed).make();
}

}  // namespace shmlab::sim
