#include "client/report/charts/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "client/harness/general_metrics.hpp"
#include "client/report/figures.hpp"
#include "client/report/published.hpp"
#include "client/report/sections.hpp"
#include "client/report/sizing.hpp"
#include "config/base/text.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {
namespace {

// Past these, a chart cannot be read. The tables always hold every point.
constexpr size_t rows_max = 48;
constexpr size_t panels_max = 12;
constexpr size_t lines_max = 14;
constexpr size_t layers_max = 6;

using Rows = std::vector<const Row*>;
using Parts = std::vector<std::pair<double, std::string>>;

Chart chart_of_rows(Chart::Kind kind, std::string title, const Rows& rows,
                    std::function<std::string(double)> show) {
  Chart chart = {kind, std::move(title), std::move(show)};
  for (const Row* row : rows) {
    const std::string name = row->name();
    chart.labels.push_back((name.empty() ? row->point->workload : name) +
                           (row->point->warnings.empty() ? "" : " *"));
  }
  return chart;
}

void add_mark(Series& series, double at, const Estimate& estimate) {
  Mark& mark = series.marks.emplace_back(Mark{at, estimate.value});
  if (estimate.low && estimate.high) mark.interval = {*estimate.low, *estimate.high};
}

void add_mark(Series& series, double at, double value) { add_mark(series, at, Estimate{value}); }

// The judged figure is the one that the table shows.
void add_quantity(Series& series, double at, const Quantity& quantity, const Grid& grid,
                  const Row& row) {
  const bool is_judged = quantity.name() == grid.comparison.ranked_by.name();
  if (const auto figure = is_judged ? grid.of(row).figure : quantity.estimate(*row.point))
    add_mark(series, at, *figure);
}

std::string title_of(const Comparison& comparison, const Quantity& quantity) {
  if (quantity.is_throughput()) {
    return fmt::format("Throughput: {}s a second", comparison.operation());
  }
  if (quantity.better() == Better::neither) return capitalised(quantity.heading());
  return capitalised(quantity.heading()) +
         (quantity.better() == Better::more ? " (more is better)" : " (less is better)");
}

// Where the processes, drivers and all, come to be as many as the CPUs.
std::optional<Landmark> where_cpus_fill(const Comparison& comparison, const GridEntries& curve) {
  const uint64_t cpus = comparison.cpus_of(curve.front()->point());
  if (curve.size() < 2) return {};
  const auto clients = [](const GridEntry* entry) {
    return entry->point().number(setting::clients).value_or(1);
  };
  const auto processes = [&](const GridEntry* entry) {
    const std::optional<uint64_t> count = entry->point().processes;
    return count ? static_cast<double>(*count) : clients(entry);
  };
  const auto full = static_cast<double>(cpus);
  const auto after = std::find_if(curve.begin() + 1, curve.end() - 1,
                                  [&](const GridEntry* entry) { return processes(entry) >= full; });
  const GridEntry* before = *(after - 1);
  const double each = (processes(*after) - processes(before)) / (clients(*after) - clients(before));
  if (!(each > 0) || cpus == 0) return {};
  const double at = std::max(1.0, std::round(clients(before) + (full - processes(before)) / each));
  constexpr double beyond_max = 2;  // Further out, it would only squeeze the lines.
  if (at > beyond_max * clients(curve.back()) || at * beyond_max < clients(curve.front()))
    return {};
  return Landmark{at, counted(cpus, "CPU") + (each > 1 ? " filled, with drivers" : " filled")};
}

// What a row has besides one setting: "scale 1000".
std::string besides(const Setting& across, const Comparison& comparison, const Row& row,
                    const std::vector<std::string>& headings) {
  std::vector<std::string> phrases;
  for (size_t key = 0; key < row.phrases.size(); ++key) {
    const std::string& name = comparison.key_headings[key];
    if (name != across.name && !row.phrases[key].empty() && std::ranges::count(headings, name) != 0)
      phrases.push_back(row.phrases[key]);
  }
  return join(phrases);
}

// One panel for each combination of the other conditions. None, unless lines would say something.
std::vector<Chart> lines_along(const Setting& across, const Chart& blank, const Grid& grid,
                               const Rows& rows, const Quantity& quantity) {
  constexpr double range_for_logarithms = 100;
  const Comparison& comparison = grid.comparison;
  const auto conditions = std::span(comparison.key_headings).first(comparison.condition_count);
  if (std::ranges::count(conditions, across.name) == 0) return {};
  std::vector<Chart> panels;
  bool joins_points = false;
  for (const Row* row : rows) {
    const std::string others = besides(across, comparison, *row, grid.level_headings);
    const std::string title = blank.title + (others.empty() ? "" : ", " + others);
    auto panel = std::ranges::find(panels, title, &Chart::title);
    if (panel == panels.end()) {
      panel = panels.insert(panel, blank);
      panel->title = title;
      panel->across = across.name;
      const bool has_one_machine =
          std::ranges::count(grid.alternative_headings, setting::machine.name) == 0;
      if (&across == &setting::clients && has_one_machine)
        panel->landmark = where_cpus_fill(comparison, grid.curve_through(grid.of(*row)));
    }
    const bool is_alternative = std::ranges::count(grid.alternative_headings, across.name) != 0;
    Series& series = panel->series_named(
        is_alternative ? besides(across, comparison, *row, grid.alternative_headings)
                       : grid.alternatives[grid.of(*row).alternative].name);
    add_quantity(series, std::max(1.0, row->point->number(across).value_or(1)), quantity, grid,
                 *row);
    joins_points |= series.marks.size() > 1;
    if (panels.size() > panels_max || panel->series.size() > lines_max) return {};
  }
  for (Chart& panel : panels) {
    for (Series& series : panel.series) std::ranges::stable_sort(series.marks, {}, &Mark::at);
    panel.logarithmic =
        !quantity.is_throughput() && panel.largest() > range_for_logarithms * panel.smallest();
  }
  return joins_points ? panels : std::vector<Chart>{};
}

Chart quantity_bars(const Chart& blank, const Grid& grid, const Rows& rows,
                    const Quantity& quantity) {
  Chart chart = chart_of_rows(Chart::bars, blank.title, rows, blank.show);
  Series& series = chart.series_named("");
  for (double at = 0; const Row* row : rows) add_quantity(series, at++, quantity, grid, *row);
  return chart;
}

std::vector<Chart> lines_or_bars(const Setting& across, const Chart& blank, const Grid& grid,
                                 const Rows& rows, const Rows& few, const Quantity& quantity) {
  std::vector<Chart> panels = lines_along(across, blank, grid, rows, quantity);
  if (panels.empty()) panels = {quantity_bars(blank, grid, few, quantity)};
  return panels;
}

std::vector<Chart> against_clients(const Grid& grid, const Rows& rows, const Rows& few,
                                   const Quantity& quantity) {
  const Chart blank = {.kind = Chart::lines,
                       .title = title_of(grid.comparison, quantity),
                       .show = [quantity](double value) { return show_in(quantity.unit(), value); },
                       .show_across = [](double count) { return fmt::format("{}", count); }};
  return lines_or_bars(setting::clients, blank, grid, rows, few, quantity);
}

std::vector<Chart> miss_ratios(const Grid& grid, const Rows& rows, const Rows& few) {
  const Chart blank = {.kind = Chart::lines,
                       .title = "Miss ratio (less is better)",
                       .show = show_percent,
                       .show_across = show_pool};
  return lines_or_bars(setting::buffers, blank, grid, rows, few,
                       grid.comparison.quantity("misses/op"));
}

Chart beside_published(const Grid& grid) {
  Chart chart = {Chart::bars, "Gain over the baseline, beside the published one", show_ratio};
  chart.series = {{.name = "published", .muted = true, .published = true},
                  {.name = grid.comparison.is_on(Engine::model) ? "our prediction" : "ours"}};
  for (const PublishedGain& gain : published_gains(grid.comparison)) {
    const std::optional<Judgement> ours = our_gain(grid, gain);
    if (!ours || !ours->ratio || chart.labels.size() == rows_max) continue;
    const auto place = static_cast<double>(chart.labels.size());
    chart.labels.push_back(fmt::format("{}, against {}",
                                       trim(gain.figure->label + " " + at(gain.conditions())),
                                       gain.baseline->label));
    add_mark(chart.series[0], place, gain.ratio);
    add_mark(chart.series[1], place, *ours->ratio);
  }
  return chart;
}

Chart latencies(const Rows& rows) {
  Chart chart = chart_of_rows(Chart::dots, "Latency percentiles", rows, show_time);
  chart.logarithmic = true;
  for (const Latency::Level& level : Latency::levels()) chart.series_named(level.name);
  for (double at = 0; const Row* row : rows) {
    for (const Latency::Level& level : Latency::levels()) {
      const double time = (row->point->latency_ns.*level.time).value_or(0);
      if (time > 0 && level.time != &Latency::mean)
        add_mark(chart.series_named(level.name), at, time);
    }
    ++at;
  }
  std::erase_if(chart.series, [](const Series& series) { return series.marks.empty(); });
  return chart;
}

// Each row's largest part gets a layer, and so do the next largest while there is room. The others
// share one.
Chart stacks(std::string title, const Rows& rows, std::function<std::string(double)> show,
             const std::function<Parts(const Point&)>& parts_of) {
  Chart chart = chart_of_rows(Chart::stacks, std::move(title), rows, std::move(show));
  std::set<std::string> leaders;
  for (double at = 0; const Row* row : rows) {
    std::map<std::string, double> sizes;
    for (const auto& [size, name] : parts_of(*row->point)) sizes[name] += size;
    std::erase_if(sizes, [](const auto& part) { return !(part.second > 0); });
    for (const auto& [name, size] : sizes) add_mark(chart.series_named(name), at, size);
    if (!sizes.empty())
      leaders.insert(
          std::ranges::max_element(sizes, {}, [](const auto& part) { return part.second; })->first);
    ++at;
  }
  std::ranges::stable_sort(chart.series, std::greater{}, [&](const Series& series) {
    return std::pair(leaders.contains(series.name),
                     std::ranges::max(series.marks, {}, &Mark::value).value);
  });
  const size_t kept = std::max(layers_max - 1, leaders.size());
  if (chart.series.size() <= kept + 1) return chart;
  std::map<double, double> others;
  for (; chart.series.size() > kept; chart.series.pop_back()) {
    for (const Mark& mark : chart.series.back().marks) others[mark.at] += mark.value;
  }
  Series& layer = chart.series.emplace_back(Series{.name = "others, together", .muted = true});
  for (const auto& [at, size] : others) add_mark(layer, at, size);
  return chart;
}

Chart measured_time(const Rows& rows) {
  Chart chart = stacks("Where the clients' time went", rows, show_percent, waits_of);
  for (Series& series : chart.series) series.muted = false;
  Series rest = {.name = std::string(unaccounted_time), .muted = true};
  for (double at = 0; const Row* row : rows) {
    double share = 1;
    for (const auto& wait : waits_of(*row->point)) share -= wait.first;
    add_mark(rest, at++, row->point->client_time ? std::max(share, 0.0) : 0);
  }
  chart.series.push_back(std::move(rest));
  return chart;
}

Chart predicted_time(const Rows& rows) {
  Chart chart = chart_of_rows(Chart::stacks, "Where the clients' time went", rows, show_percent);
  for (double at = 0; const Row* row : rows) {
    for (const auto& [share, name] : time_split_of(*row->point)) {
      add_mark(chart.series_named(name), at, share);
    }
    ++at;
  }
  return chart;
}

// Totals grow with a trial's length and rate, so points are compared per operation.
template <typename Item>
Parts per_operation(const Point& point, const std::vector<Item>& items, auto time, auto name) {
  const auto ops = point.metrics.find(ops_metric.name);
  Parts parts;
  if (ops == point.metrics.end() || ops->second == 0) return parts;
  for (const Item& item : items) parts.emplace_back(item.*time / ops->second, name(item));
  return parts;
}

Chart hottest_locks(const Rows& rows) {
  return stacks("Hottest locks: time waited per op", rows, show_time, [](const Point& point) {
    return per_operation(point, point.locks, &LockUse::wait_ns,
                         [](const LockUse& lock) { return lock.name; });
  });
}

Chart hottest_lines(const Rows& rows) {
  return stacks("Hottest cache lines: time lost per op", rows, show_time, [](const Point& point) {
    if (!point.prediction) return Parts{};
    return per_operation(point, point.prediction->hottest_lines, &Explanation::Line::time_lost_ns,
                         [](const Explanation::Line& line) { return name_of(line); });
  });
}

std::string source_of(const Comparison& comparison) {
  const std::string workload =
      comparison.differs_in(Comparison::workload_key) ? "" : comparison.first().workload + ", ";
  if (has_sizing_answer(comparison)) return workload + "measured by replaying the trace";
  if (comparison.is_on(Engine::model)) return workload + origin_of(comparison) + ", not measured";
  return fmt::format("{}measured on {} ({})", workload, comparison.host().cpu,
                     counted(comparison.host().cpus, "CPU"));
}

// A picture may travel without its table.
std::string subtitle_of(const Comparison& comparison) {
  std::vector<std::string> parts = {source_of(comparison),
                                    join(comparison.shared_settings(false), " ")};
  const std::vector<const Row*> rows = comparison.rows();
  const auto warned =
      std::ranges::count_if(rows, [](const Row* row) { return !row->point->warnings.empty(); });
  if (warned > 0)
    parts.push_back(fmt::format("* warnings on {} of {}", warned, counted(rows.size(), "point")));
  std::erase(parts, "");
  return join(parts, "; ");
}

void add_speed_charts(Charts& charts, const Grid& grid, const Rows& rows, const Rows& few) {
  const Comparison& comparison = grid.comparison;
  const Chart time = comparison.is_on(Engine::model) ? predicted_time(few) : measured_time(few);
  if (comparison.is_one_point()) {
    charts.main = {time};
  } else {
    charts.main = against_clients(grid, rows, few, comparison.ranked_by);
    if (!comparison.ranked_by.is_throughput())
      charts.causes = against_clients(grid, rows, few, Quantity::throughput());
    charts.causes.push_back(time);
  }
  charts.causes.insert(charts.causes.end(),
                       {hottest_locks(few), hottest_lines(few), latencies(few)});
  charts.published = {beside_published(grid)};
}

}  // namespace

Charts charts_of(const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  if (comparison.is_on(Engine::checker)) return {};
  Rows rows = comparison.rows();
  std::erase_if(rows, [](const Row* row) { return row->point->failed(); });
  Charts charts;
  Rows few = rows;
  few.resize(std::min(few.size(), rows_max));
  if (!sizes_a_pool(comparison)) add_speed_charts(charts, grid, rows, few);
  if (has_sizing_answer(comparison)) charts.main = miss_ratios(grid, rows, few);
  const std::string subtitle = subtitle_of(comparison);
  for (std::vector<Chart>* list : {&charts.main, &charts.published, &charts.causes}) {
    std::erase_if(*list, [](const Chart& chart) { return !std::isnormal(chart.largest()); });
    for (Chart& chart : *list) {
      chart.subtitle = subtitle;
      chart.predicted = comparison.is_on(Engine::model);
      if (chart.labels.size() == rows_max && rows.size() > rows_max)
        chart.title += fmt::format(", the first {} of {} points", rows_max, rows.size());
      for (Series& series : chart.series)
        series.name += series.name == "best" ? " (not a release)" : "";
    }
  }
  for (Chart& chart : charts.published) chart.subtitle = "theirs measured; ours: " + chart.subtitle;
  return charts;
}

}  // namespace shmlab
