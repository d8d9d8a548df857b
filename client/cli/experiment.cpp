// The commands that end in a result: run, compare, check, attach and report.
#include <filesystem>
#include <nlohmann/json.hpp>

#include "client/cli/commands.hpp"
#include "client/cli/output.hpp"
#include "client/experiment/result.hpp"
#include "client/experiment/saved.hpp"
#include "client/experiment/verdicts.hpp"
#include "client/native/daemon_link.hpp"
#include "client/report/formats.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// What the flags say about showing a result. They are checked before anything is measured.
class Presenter {
 public:
  explicit Presenter(const Arguments& arguments)
      : arguments_(arguments), format_(format_named(arguments.text("format"))) {
    if (!arguments.has("output")) return;
    file_format_ = &format_of_file(arguments.text("output"));
    file_.emplace(arguments.text("output"));
  }

  void protect_input(const std::string& path) const {
    for (const char* flag : {"output", "timeline"}) {
      std::error_code ignored;
      if (std::filesystem::equivalent(path, arguments_.text(flag), ignored)) {
        throw UserError("--{} would overwrite the input file {}", flag, path);
      }
    }
  }

  // Which metrics there are is known only once a workload has run. So a wrong name is refused after
  // the result has been shown and saved, and costs nothing.
  void apply_choices(Json& result) {
    for (Json& experiment : result["experiments"]) {
      if (arguments_.has("rank")) experiment["rank"] = arguments_.text("rank");
      if (arguments_.has("columns")) {
        experiment["columns"] = split_list(setting_named("columns"), arguments_.text("columns"));
      }
    }
    for (Json& experiment : result["experiments"]) {
      if (experiment.contains("rank") && !is_known(result, "rank", experiment["rank"])) {
        experiment.erase("rank");
      }
      if (!arguments_.has("columns")) continue;
      for (const Json& name : experiment["columns"]) is_known(result, "columns", name);
    }
  }

  // Gives the exit status. Neither destination is given up because the other has failed.
  int present(Json& result) const {
    add_verdicts(result);
    const std::string shown = format_.render(result, wants_colour());
    std::exception_ptr failure;
    try {
      const bool worth_saving = !result["points"].empty() || !result.contains("warnings");
      if (file_ && worth_saving) file_->save(file_format_->render(result, false));
    } catch (const RunError&) {
      failure = std::current_exception();
    }
    for (const std::string& warning : warnings_in(result)) warn(warning);
    print(shown);
    if (failure) std::rethrow_exception(failure);
    if (!complaint_.empty()) throw UserError("{}", complaint_);
    return report_failures(result);
  }

 private:
  bool is_known(const Json& result, std::string_view flag, const std::string& name) {
    const Metric metric(name);
    const Json* sound = nullptr;
    for (const Json& point : result.at("points")) {
      if (metric.of(point)) return true;
      if (!has_failed(point) && point.at("engine") != "checker") sound = &point;
    }
    if (sound == nullptr) return true;
    const std::vector<std::string> names = Metric::names_in(*sound);
    complaint_ = fmt::format("{}: no point has the metric '{}'{} (metrics: {})", flag, name,
                             suggestion(name, names), join(names));
    return false;
  }

  int report_failures(const Json& result) const {
    int status = 0;
    for (const Json& point : result.at("points")) {
      if (!has_failed(point) || point.contains("wrong")) continue;
      const Json& first = point.at("violations").front();
      if (status == 0 && (format_.name != "table" || isatty(STDOUT_FILENO) == 0)) {
        const std::string line =
            fmt::format("{}: {}", text_of(first.at("kind")), text_of(first.at("message")));
        std::fputs(("shmlab: " + printable(line) + "\n").c_str(), stderr);
      }
      status = 1;
    }
    return status;
  }

  const Arguments& arguments_;
  const Format& format_;
  const Format* file_format_ = nullptr;
  std::optional<OutputFile> file_;
  std::string complaint_;
};

// Logging slows every lock down, so the timeline comes from a trial that is not in the result.
class TimelineTrial {
 public:
  TimelineTrial(const std::string& path, const std::vector<PlannedPoint>& plan)
      : file_(path), point_(plan.front()) {
    if (plan.size() != 1) throw UserError("--timeline needs one point, not {}", plan.size());
    point_.settings.set("timeline", path);
    point_.settings.set("repeat", "1");
    point_.baseline = plan.size();  // A group of its own.
  }

  Measured task() const { return {&point_, 0}; }

  void save(const Measured& done) const {
    if (done.trials.empty()) return;
    const Trial& trial = done.trials.front();
    const auto found = trial.extra.find("timeline");
    if (found != trial.extra.end()) file_.save(found->second);
    if (trial.violations.empty()) return;
    throw RunError("the timeline's trial failed: {}", trial.violations.front().message);
  }

 private:
  OutputFile file_;
  PlannedPoint point_;
};

int run_scenario(const Arguments& arguments, const Scenario& scenario, bool checking,
                 const Resolver& resolver, Channel* daemon) {
  const std::vector<PlannedPoint> plan = plan_points(scenario, arguments.flags, checking, resolver);
  const Shard shard = Shard::parse(arguments.text("shard"));
  Presenter presenter(arguments);
  std::vector<Measured> measured;
  for (const size_t position : shard.share_of(plan)) {
    measured.push_back({&plan[position], position});
    for (const auto& [name, value] : plan[position].settings.values()) {
      if (setting_named(name).type == Type::file) presenter.protect_input(value.text);
    }
  }
  std::optional<TimelineTrial> timeline;
  if (arguments.has("timeline")) {
    measured.push_back(timeline.emplace(arguments.text("timeline"), plan).task());
  }
  const bool finished = measure(measured, daemon);
  const Measured timeline_trial = timeline ? std::move(measured.back()) : Measured{};
  if (timeline) measured.pop_back();

  const auto refused = [](const Measured& point) { return !point.refusal.empty(); };
  const auto first_refused = std::ranges::find_if(measured, refused);
  const std::string refusal = first_refused == measured.end() ? "" : first_refused->refusal;
  if (!refusal.empty() && std::ranges::all_of(measured, refused)) throw UserError("{}", refusal);
  const size_t planned = measured.size();
  Json result = make_result(scenario, plan, std::move(measured), shard, arguments.line);
  if (!finished) {
    const size_t count = result["points"].size();
    result["warnings"].push_back(
        fmt::format("interrupted, with results for {} of {} points", count, planned));
  }
  presenter.apply_choices(result);
  const int status = presenter.present(result);
  if (timeline) timeline->save(timeline_trial);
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
  Channel daemon = connect_to_daemon(arguments.text("socket"));
  const Settings segment = daemon_settings(daemon);
  const auto resolver = [&](const WorkloadSpec& workload, const std::vector<Given>& given) {
    return resolve_attached(workload, given, segment);
  };
  return run_scenario(arguments, scenario, false, resolver, &daemon);
}

int report_command(const Arguments& arguments) {
  Presenter presenter(arguments);
  try {
    Json result = load_results(arguments.words);
    presenter.apply_choices(result);
    if (const std::string old = arguments.text("baseline"); !old.empty()) {
      compare_with_baseline(result, load_results({old}), old);
    }
    const bool regressed = result.contains("baseline") && result["baseline"]["regressions"] != 0;
    const int status = presenter.present(result);
    return regressed || result.contains("missing_shards") ? 1 : status;
  } catch (const Json::exception& error) {
    throw UserError("{}: a field is missing or of the wrong type: {}", join(arguments.words),
                    error.what());
  }
}

}  // namespace shmlab
