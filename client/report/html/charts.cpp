#include "client/report/html/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "client/harness/general_metrics.hpp"
#include "client/report/figures.hpp"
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
    chart.labels.push_back(name.empty() ? row->point->workload : name);
  }
  return chart;
}

void add_mark(Series& series, double at, const Estimate& estimate) {
  Mark& mark = series.marks.emplace_back(Mark{at, estimate.value});
  if (estimate.low && estimate.high) mark.interval = {*estimate.low, *estimate.high};
}

void add_mark(Series& series, double at, double value) { add_mark(series, at, Estimate{value}); }

void add_quantity(Series& series, double at, const Quantity& quantity, const Point& point) {
  if (const std::optional<Estimate> figure = quantity.estimate(point))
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

int64_t cpus_of(const Comparison& comparison, const Point& point) {
  if (comparison.is_on(Engine::native)) return static_cast<int64_t>(comparison.host().cpus);
  return point.prediction ? static_cast<int64_t>(point.prediction->cpus) : 0;
}

// What a group shares besides one setting: "scale 1000".
std::string other_conditions(const Comparison& comparison, const Row& row, const Setting& besides) {
  std::vector<std::string> phrases;
  for (size_t i = 0; i < comparison.condition_count; ++i) {
    const std::string& name = comparison.key_headings[i];
    if (name != besides.name) phrases.push_back(name + " " + row.keys[i]);
  }
  return join(phrases);
}

// One panel for each combination of the other conditions. None, unless lines would say something.
std::vector<Chart> lines_along(const Setting& across, const Chart& blank,
                               const Comparison& comparison, const Rows& rows,
                               const Quantity& quantity) {
  constexpr double range_for_logarithms = 100;
  const auto conditions = std::span(comparison.key_headings).first(comparison.condition_count);
  if (std::ranges::count(conditions, across.name) == 0) return {};
  std::vector<Chart> panels;
  bool joins_points = false;
  for (const Row* row : rows) {
    const std::string others = other_conditions(comparison, *row, across);
    const std::string title = blank.title + (others.empty() ? "" : ", " + others);
    auto panel = std::ranges::find(panels, title, &Chart::title);
    if (panel == panels.end()) {
      panel = panels.insert(panel, blank);
      panel->title = title;
      panel->across = across.name;
      if (&across == &setting::clients) panel->cpus = cpus_of(comparison, *row->point);
    }
    Series& series = panel->series_named(row->variant);
    add_quantity(series, row->point->number(across).value_or(1), quantity, *row->point);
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

std::vector<Chart> against_clients(const Comparison& comparison, const Rows& rows,
                                   const Quantity& quantity) {
  const Chart blank = {.kind = Chart::lines,
                       .title = title_of(comparison, quantity),
                       .show = [quantity](double value) { return show_in(quantity.unit(), value); },
                       .show_across = [](double count) { return fmt::format("{}", count); }};
  return lines_along(setting::clients, blank, comparison, rows, quantity);
}

Chart quantity_bars(const Comparison& comparison, const Rows& rows, const Quantity& quantity) {
  Chart chart = chart_of_rows(Chart::bars, title_of(comparison, quantity), rows,
                              [quantity](double value) { return show_in(quantity.unit(), value); });
  Series& series = chart.series_named("");
  for (double at = 0; const Row* row : rows) add_quantity(series, at++, quantity, *row->point);
  return chart;
}

std::vector<Chart> miss_ratios(const Comparison& comparison, const Rows& rows, const Rows& few) {
  const Quantity ratio = comparison.quantity("misses/op");
  const Chart blank = {.kind = Chart::lines,
                       .title = "Miss ratio (less is better)",
                       .show = show_percent,
                       .show_across = show_pool};
  std::vector<Chart> curves = lines_along(setting::buffers, blank, comparison, rows, ratio);
  if (!curves.empty()) return curves;
  Chart bars = quantity_bars(comparison, few, ratio);
  bars.title = blank.title;
  bars.show = blank.show;
  return {bars};
}

Chart beside_published(const Comparison& comparison) {
  Chart chart = {Chart::bars, "Gain over the baseline, beside the published one", show_ratio};
  chart.series = {{.name = "published", .muted = true, .published = true},
                  {.name = comparison.is_on(Engine::model) ? "our prediction" : "ours"}};
  for (const Group& group : comparison.groups) {
    for (const Row& row : group) {
      const PublishedRatio ratio = published_ratio(comparison, group, row);
      if (!ratio.theirs || chart.labels.size() == rows_max) continue;
      const auto at = static_cast<double>(chart.labels.size());
      chart.labels.push_back(row.name() + ", against " + ratio.baseline->variant);
      add_mark(chart.series[0], at, *ratio.theirs);
      if (const auto ours = our_ratio(comparison, row, *ratio.baseline); ours && ours->ratio) {
        add_mark(chart.series[1], at, *ours->ratio);
      }
    }
  }
  return chart;
}

Chart latencies(const Rows& rows) {
  Chart chart = chart_of_rows(Chart::dots, "Latency percentiles", rows, show_time);
  chart.logarithmic = true;
  for (double at = 0; const Row* row : rows) {
    for (const Latency::Level& level : Latency::levels()) {
      const double time = (row->point->latency_ns.*level.time).value_or(0);
      if (time > 0 && level.time != &Latency::mean)
        add_mark(chart.series_named(level.name), at, time);
    }
    ++at;
  }
  return chart;
}

// The largest parts get a layer each, and the others share one.
Chart stacks(std::string title, const Rows& rows, std::function<std::string(double)> show,
             const std::function<Parts(const Point&)>& parts_of) {
  Chart chart = chart_of_rows(Chart::stacks, std::move(title), rows, std::move(show));
  for (double at = 0; const Row* row : rows) {
    for (const auto& [size, name] : parts_of(*row->point)) {
      if (size > 0) add_mark(chart.series_named(name), at, size);
    }
    ++at;
  }
  std::ranges::stable_sort(chart.series, std::greater{}, [](const Series& series) {
    return std::ranges::max(series.marks, {}, &Mark::value).value;
  });
  if (chart.series.size() <= layers_max) return chart;
  std::map<double, double> others;
  for (; chart.series.size() >= layers_max; chart.series.pop_back()) {
    for (const Mark& mark : chart.series.back().marks) others[mark.at] += mark.value;
  }
  Series& layer = chart.series.emplace_back(Series{"others"});
  for (const auto& [at, size] : others) add_mark(layer, at, size);
  return chart;
}

Chart measured_time(const Rows& rows) {
  Chart chart = stacks("Where the clients' time went", rows, show_percent, waits_of);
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
Parts per_operation(const Point& point, const std::vector<Item>& items, auto time) {
  const auto ops = point.metrics.find(ops_metric.name);
  Parts parts;
  if (ops == point.metrics.end() || ops->second == 0) return parts;
  for (const Item& item : items) parts.emplace_back(item.*time / ops->second, item.name);
  return parts;
}

Chart hottest_locks(const Rows& rows) {
  return stacks("Hottest locks: time waited per op", rows, show_time, [](const Point& point) {
    return per_operation(point, point.locks, &LockUse::wait_ns);
  });
}

Chart hottest_lines(const Rows& rows) {
  return stacks("Hottest cache lines: time lost per op", rows, show_time, [](const Point& point) {
    if (!point.prediction) return Parts{};
    return per_operation(point, point.prediction->hottest_lines, &Explanation::Line::time_lost_ns);
  });
}

}  // namespace

Charts charts_of(const Comparison& comparison) {
  if (comparison.is_on(Engine::checker)) return {};
  Rows rows = comparison.rows();
  std::erase_if(rows, [](const Row* row) { return row->point->failed(); });
  Charts charts;
  Rows few = rows;
  if (rows.size() > rows_max) {
    few.resize(rows_max);
    charts.left_out = fmt::format("Charts with a row for each point show the first {} of {}.",
                                  rows_max, rows.size());
  }
  const auto is_blank = [](const Chart& chart) { return !std::isnormal(chart.largest()); };
  if (sizes_a_pool(comparison)) {
    Charts curves;
    if (has_sizing_answer(comparison)) curves.outcomes = miss_ratios(comparison, rows, few);
    std::erase_if(curves.outcomes, is_blank);
    return curves;
  }
  std::vector<Quantity> quantities = {comparison.ranked_by};
  if (!comparison.ranked_by.is_throughput()) quantities.push_back(Quantity::throughput());
  for (const Quantity& quantity : quantities) {
    std::vector<Chart> panels = against_clients(comparison, rows, quantity);
    if (panels.empty() && rows.size() > 1) panels = {quantity_bars(comparison, few, quantity)};
    std::ranges::move(panels, std::back_inserter(charts.outcomes));
  }
  charts.outcomes.push_back(beside_published(comparison));
  charts.causes = {latencies(few),
                   comparison.is_on(Engine::model) ? predicted_time(few) : measured_time(few),
                   hottest_locks(few), hottest_lines(few)};
  for (std::vector<Chart>* list : {&charts.outcomes, &charts.causes}) {
    std::erase_if(*list, is_blank);
  }
  return charts;
}

}  // namespace shmlab
