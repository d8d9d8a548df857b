// The commands that end in a result: run, compare, check, attach and report.

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/cli/presenter.hpp"
#include "client/experiment/assemble.hpp"
#include "client/experiment/baseline.hpp"
#include "client/experiment/joining.hpp"
#include "client/experiment/sizing.hpp"
#include "client/native/clock_trust.hpp"
#include "client/native/daemon_link.hpp"
#include "config/settings/check_settings.hpp"

namespace shmlab {
namespace {

// Logging slows everything down, so a timeline or a trace comes from a trial that is not in the
// result.
class LoggedTrial {
 public:
  LoggedTrial(const Setting& flag, const std::string& path, const std::vector<PlannedPoint>& plan)
      : file_(path), point_(plan.front()) {
    if (plan.size() != 1) throw UserError("--{} needs one point, not {}", flag.name, plan.size());
    const bool is_server = point_.settings.workload().is_external();
    if (&flag == &setting::timeline && is_server)
      throw UserError("--timeline has no effect on a real server");
    if (&flag == &setting::save_trace &&
        !(is_server && point_.settings.engine() == Engine::native)) {
      throw UserError("--save-trace needs 'server', without --machine");
    }
    point_.settings.set(flag, path);
    point_.settings.set(setting::repeat, "1");
    point_.group.baseline = plan.size();  // A group of its own.
  }

  Measured task() const { return {&point_, 0}; }

  void save(const Measured& done) const {
    if (done.trials.empty()) return;
    const Trial& trial = done.trials.front();
    if (!trial.timeline.empty()) file_.save(trial.timeline);
    if (trial.violations.empty()) return;
    throw RunError("the logged trial failed: {}", trial.violations.front().message);
  }

 private:
  OutputFile file_;
  PlannedPoint point_;
};

int run_scenario(const Arguments& arguments, const Scenario& scenario, bool checking,
                 const Resolver& resolver, Channel* daemon) {
  const std::vector<PlannedPoint> plan =
      plan_with_sizing(scenario, arguments.flags, checking, resolver);
  const Shard shard = Shard::parse(arguments.text(setting::shard));
  const Presenter presenter(arguments);
  presenter.check_metrics(scenario, plan);

  std::vector<Measured> measured;
  for (const size_t position : shard.share_of(plan)) {
    measured.push_back({&plan[position], position});
    for (const auto& [setting, value] : plan[position].settings.values()) {
      if (setting->takes_files()) presenter.protect_input(value.text);
    }
  }
  std::optional<LoggedTrial> logged;  // No point takes both kinds.
  for (const Setting* flag : {&setting::timeline, &setting::save_trace}) {
    if (arguments.has(*flag))
      measured.push_back(logged.emplace(*flag, arguments.text(*flag), plan).task());
  }
  const bool finished = measure(measured, daemon);
  const Measured logged_trial = logged ? std::move(measured.back()) : Measured{};
  if (logged) measured.pop_back();

  const auto refused = [](const Measured& point) { return !point.refusal.empty(); };
  // A token belongs to one point of a list, and the others refuse it.
  const auto replayed = [&](const Measured& point) {
    return point.planned->settings.has(setting::replay) && !refused(point);
  };
  if (std::ranges::any_of(measured, replayed)) std::erase_if(measured, refused);
  const auto first_refused = std::ranges::find_if(measured, refused);
  const std::string refusal = first_refused == measured.end() ? "" : first_refused->refusal;
  if (!refusal.empty() && std::ranges::all_of(measured, refused)) throw UserError("{}", refusal);
  const size_t planned = measured.size();
  Result result = make_result(scenario, plan, std::move(measured), shard, arguments.line);
  if (!finished) {
    const size_t count = result.points.size();
    result.warnings.push_back(
        fmt::format("interrupted, with results for {} of {} points", count, planned));
  }
  if (std::ranges::count(result.points, Engine::native, &Point::engine) > 0) {
    if (const auto warning = clock_warning()) result.warnings.push_back(*warning);
  }
  presenter.apply_choices(result);
  const int status = presenter.present(result);
  if (logged) logged->save(logged_trial);
  return !finished ? 130 : refusal.empty() ? status : 2;
}

int run_privately(const Arguments& arguments, bool checking) {
  const auto resolver = [&](const WorkloadSpec& workload, const std::vector<Given>& given) {
    return resolve(workload, given, checking);
  };
  return run_scenario(arguments, load_scenario(arguments.words.front()), checking, resolver,
                      nullptr);
}

}  // namespace

int run_command(const Arguments& arguments) { return run_privately(arguments, false); }
int check_command(const Arguments& arguments) { return run_privately(arguments, true); }

int attach_command(const Arguments& arguments) {
  const Scenario scenario = load_scenario(arguments.words.front());
  Channel daemon = connect_to_daemon(arguments.text(setting::socket));
  const Settings segment = daemon_settings(daemon);
  const auto resolver = [&](const WorkloadSpec& workload, const std::vector<Given>& given) {
    return resolve_attached(workload, given, segment);
  };
  return run_scenario(arguments, scenario, false, resolver, &daemon);
}

int report_command(const Arguments& arguments) {
  Presenter presenter(arguments);
  Result result = join_results(arguments.words);
  presenter.check_metrics(result);
  presenter.apply_choices(result);
  if (const std::string old = arguments.text(setting::baseline); !old.empty()) {
    compare_with_baseline(result, join_results({old}), old);
  }
  if (arguments.has(setting::rank) || result.baseline) result.rejudged_by = arguments.line;
  const bool regressed = result.baseline && result.baseline->regressions > 0;
  const int status = presenter.present(result);
  return regressed || !result.missing_shards.empty() ? 1 : status;
}

}  // namespace shmlab
