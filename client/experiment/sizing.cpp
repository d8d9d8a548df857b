#include "client/experiment/sizing.hpp"

#include <map>

#include "client/harness/input_settings.hpp"
#include "client/workloads/buffers/spec.hpp"
#include "client/workloads/common/settings.hpp"
#include "config/settings/command_settings.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {
namespace {

bool counts_requests(std::string_view quantity) {
  const std::string name = Quantity::canonical(quantity);
  return name == "misses" || name == "hits" || name == "hit_ratio" || name == "misses/op";
}

bool leaves_rank_to_misses(std::string_view rank) { return rank.empty() || counts_requests(rank); }

// With a time limit, how much of a trace is replayed depends on the speed.
bool has_own_file(const Settings& settings) {
  if (!settings.has(setting::trace)) return settings.has(setting::preload);
  return settings.finite() && settings.value_or(setting::warmup, 0) == 0;
}

// Any other strategy leaves the misses as they are, so comparing it can only be about speed.
bool sizes_a_pool(const std::vector<PlannedPoint>& plan, const Scenario& scenario,
                  const std::vector<Given>& flags) {
  const auto rank = std::ranges::find(flags, setting::rank.name, &Given::name);
  std::map<std::pair<size_t, const Setting*>, std::string> first_values;
  bool varies = false;
  for (const PlannedPoint& point : plan) {
    if (!has_own_file(point.settings) ||
        !leaves_rank_to_misses(rank != flags.end() ? rank->text
                                                   : scenario.experiments[point.experiment].rank)) {
      return false;
    }
    for (const auto& [setting, value] : point.settings.values()) {
      const std::string& first =
          first_values.try_emplace({point.experiment, setting}, value.text).first->second;
      if (first == value.text) continue;
      const bool sizes = setting == &setting::buffers || setting == &setting::policy;
      if (!sizes && is_strategy(*setting)) return false;
      varies |= sizes;
    }
  }
  return varies;
}

// Other clients, random drops, and background processes that pin victims all change the counts.
bool repeats_exactly(const Settings& settings) {
  return settings.has(setting::trace) && settings[setting::clients] == 1 &&
         settings[setting::drops] + settings[setting::writes] + settings[setting::cleanups] == 0 &&
         !settings.is(setting::bgwriter, "reclaimer");
}

bool can_be_counted(const Settings& settings) {
  return settings.has(setting::count_only) && repeats_exactly(settings) &&
         obstacle_to_counting(settings) == nullptr;
}

// They come first, so whatever the user gave overrides them.
Resolver with_defaults(const Resolver& resolver, bool counts_only) {
  return [&resolver, counts_only](const WorkloadSpec& workload, std::vector<Given> given) {
    const auto is_given = [&](const Setting& setting) {
      return std::ranges::count(given, setting.name, &Given::name) > 0;
    };
    const auto by_default = [&](const Setting& setting, const char* text) {
      given.insert(given.begin(), {std::string(setting.name), text, "sizing"});
    };
    if (!is_given(setting::trace)) return resolver(workload, given);
    by_default(setting::clients, "1");
    if (repeats_exactly(resolver(workload, given))) by_default(setting::repeat, "1");
    // Counting runs no bgwriter, and a release chooses one too.
    if (counts_only && !is_given(setting::bgwriter) && !is_given(setting::postgres))
      by_default(setting::count_only, "on");
    return resolver(workload, given);
  };
}

}  // namespace

std::vector<PlannedPoint> plan_with_sizing(const Scenario& scenario,
                                           const std::vector<Given>& flags, bool checking,
                                           const Resolver& resolver) {
  if (checking) return plan_points(scenario, flags, checking, resolver);
  std::vector<PlannedPoint> plan =
      plan_points(scenario, flags, false, with_defaults(resolver, false));
  if (!sizes_a_pool(plan, scenario, flags)) {
    const auto has_trace = [](const PlannedPoint& point) {
      return point.settings.has(setting::trace);
    };
    if (std::ranges::any_of(plan, has_trace)) plan = plan_points(scenario, flags, false, resolver);
    return plan;
  }
  if (std::ranges::all_of(plan, can_be_counted, &PlannedPoint::settings))
    plan = plan_points(scenario, flags, false, with_defaults(resolver, true));
  for (PlannedPoint& point : plan) point.sizing = {.exact = repeats_exactly(point.settings)};
  return plan;
}

bool ignores_the_host(const PlannedPoint& point) {
  return (point.sizing && point.sizing->exact) ||
         point.settings.value_or(setting::count_only, false);
}

void add_sizing(Point& point, const Measured& measured) {
  point.sizing = measured.planned->sizing;
  if (!point.sizing || !measured.trace) return;
  Sizing& sizing = *point.sizing;
  sizing.source = measured.trace->changes_only ? Sizing::Source::changes : Sizing::Source::requests;
  sizing.requests = measured.trace->requests;
  sizing.distinct_pages = measured.trace->pages;
  const auto read_time = static_cast<double>(measured.planned->settings[setting::read_time]);
  const auto misses = point.metrics.find("misses");
  if (read_time > 0 && misses != point.metrics.end())
    sizing.read_seconds = misses->second * read_time / second;
}

bool is_sized(const Result& result, const Point& point) {
  return point.sizing && leaves_rank_to_misses(result.experiment_of(point).rank);
}

bool is_exact(const Quantity& quantity, const Point& point) {
  return point.sizing && point.sizing->exact && counts_requests(quantity.name());
}

std::string why_it_cannot_size(const Sizing& sizing) {
  if (sizing.source == Sizing::Source::requests) return "";
  return fmt::format(
      "{}, so it cannot size a pool; capture the server's reads with bpftrace or perf, as "
      "docs/sizing.md shows, and give them as --trace",
      sizing.source == Sizing::Source::changes ? "a WAL dump names only the pages that were changed"
                                               : "a snapshot holds no requests");
}

}  // namespace shmlab
