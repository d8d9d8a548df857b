#include "client/cli/presenter.hpp"

#include <unistd.h>

#include <filesystem>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "client/harness/run.hpp"
#include "client/report/charts/plot.hpp"
#include "client/report/sections.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/command_settings.hpp"

namespace shmlab {
namespace {

[[noreturn]] void refuse_metric(const Setting& flag, const std::string& name,
                                const Result& result) {
  const std::vector<std::string> names = Quantity::names_in(result);
  throw UserError("{}: no point has the metric '{}'{} (metrics: {})", flag.name, name,
                  suggestion(name, names), join(names));
}

}  // namespace

Presenter::Presenter(const Arguments& arguments)
    : arguments_(arguments), format_(format_named(arguments.text(setting::format))) {
  for (const std::string& path : arguments.texts(setting::output)) {
    for (const Setting* flag : {&setting::timeline, &setting::save_trace}) {
      if (is_same_file(path, arguments.text(*flag)))
        throw UserError("--output and --{} both name {}", flag->name, path);
    }
    files_.push_back({format_of_file(path), OutputFile(path)});
    if (files_.back().format.is_plot) require_plotter(path);
  }
}

void Presenter::protect_input(const std::string& path) const {
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return;
  for (const Setting* flag : {&setting::output, &setting::timeline, &setting::save_trace}) {
    for (const std::string& output : arguments_.texts(*flag)) {
      if (is_same_file(path, output))
        throw UserError("--{} would overwrite the input file {}", flag->name, path);
    }
  }
}

std::vector<Presenter::Request> Presenter::requests() const {
  std::vector<Request> all;
  if (arguments_.has(setting::rank))
    all.emplace_back(&setting::rank, arguments_.text(setting::rank));
  if (!arguments_.has(setting::columns)) return all;
  for (const std::string& name : split_list(setting::columns, arguments_.text(setting::columns)))
    all.emplace_back(&setting::columns, name);
  return all;
}

// Points are laid out, without being run, until every name has turned up.
void Presenter::check_metrics(const Scenario& scenario,
                              const std::vector<PlannedPoint>& plan) const {
  const auto is_plot = [](const Destination& each) { return each.format.is_plot; };
  if (plan.front().settings.engine() == Engine::checker && std::ranges::any_of(files_, is_plot))
    throw UserError("--output: a check has no figures to plot");
  std::vector<Request> unknown = requests();
  for (const PlannedPoint& point : plan) {
    const Request own = {&setting::rank, scenario.experiments[point.experiment].rank};
    const bool applies = !own.second.empty() && !arguments_.has(setting::rank) &&
                         point.settings.engine() != Engine::checker;
    if (applies && std::ranges::count(unknown, own) == 0) unknown.push_back(own);
  }
  Result declared;
  std::set<std::string> kinds_seen;
  for (auto point = plan.begin(); point != plan.end() && !unknown.empty(); ++point) {
    // Metrics come with a strategy, or with a setting that is neither absent nor zero.
    std::string kind = point->settings.spelt(is_strategy);
    for (const auto& [setting, value] : point->settings.values())
      kind += value.real != 0 ? setting->name : "";
    if (!kinds_seen.insert(kind).second) continue;
    Point blank;
    blank.workload = point->settings.workload().name;
    declared.workloads[blank.workload].declare(Run::metrics_of(point->settings));
    std::erase_if(unknown, [&](const Request& each) {
      return !Quantity(each.second, declared, blank).is_unknown();
    });
  }
  if (!unknown.empty()) refuse_metric(*unknown.front().first, unknown.front().second, declared);
}

void Presenter::check_metrics(const Result& result) const {
  for (const Request& request : requests()) {
    const auto lacks = [&](const Point& point) {
      return Quantity(request.second, result, point).is_unknown();
    };
    if (!result.points.empty() && std::ranges::all_of(result.points, lacks))
      refuse_metric(*request.first, request.second, result);
  }
}

void Presenter::apply_choices(Result& result) const {
  if (result.experiments.empty() && !requests().empty()) {
    result.experiments.emplace_back();
    for (Point& point : result.points) point.experiment = 0;
  }
  for (ExperimentInfo& experiment : result.experiments) {
    if (arguments_.has(setting::rank)) experiment.rank = arguments_.text(setting::rank);
    if (arguments_.has(setting::columns))
      experiment.columns = split_list(setting::columns, arguments_.text(setting::columns));
  }
  if (!result.verdicts || arguments_.has(setting::rank)) add_verdicts(result);
}

int Presenter::present(const Result& result) const {
  const Depth depth = arguments_.text(setting::details) == "on" ? Depth::details
                      : arguments_.has(setting::columns)        ? Depth::columns
                                                                : Depth::answer;
  const std::string shown = format_.render(result, {depth, wants_colour()});
  const bool worth_saving = !result.points.empty() || result.warnings.empty();
  std::exception_ptr failure;
  for (const auto& [format, file] : files_) {
    try {
      if (worth_saving) file.save(format.render(result, {depth}));
    } catch (const RunError&) {
      failure = std::current_exception();
    }
  }
  // A table has its points' warnings beside them.
  if (!is_table()) std::ranges::for_each(warnings_in(result), warn);
  if (is_table() && !is_read_at_once()) std::ranges::for_each(result.warnings, warn);
  print(shown);
  if (failure) std::rethrow_exception(failure);
  return report_failures(result);
}

bool Presenter::is_read_at_once() const { return is_table() && isatty(STDOUT_FILENO) != 0; }

int Presenter::report_failures(const Result& result) const {
  int status = 0;
  for (const Point& point : result.points) {
    if (!point.failed() || point.wrong) continue;
    const Violation& first = point.violations.front();
    if (status == 0 && !is_read_at_once()) {
      const std::string line = first.kind + ": " + first.message;
      std::fputs(("shmlab: " + printable(line) + "\n").c_str(), stderr);
    }
    status = 1;
  }
  return status;
}

}  // namespace shmlab
