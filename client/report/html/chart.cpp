#include "client/report/html/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "config/wire/fields.hpp"

namespace shmlab {
namespace {

// "2.50M" is how a measurement is written; a tick is just "2.5M".
std::string without_trailing_zeros(std::string text) {
  const size_t point = text.find('.');
  if (point == std::string::npos) return text;
  const size_t end = std::min(text.find_first_not_of("0123456789", point + 1), text.size());
  const size_t last = text.find_last_not_of('0', end - 1);
  const size_t start = last == point ? point : last + 1;
  return text.erase(start, end - start);
}

std::vector<double> linear_ticks(double top) {
  constexpr double steps_max = 5;
  constexpr double rounding = 1e-6;  // Shares that add up to 1 may pass it by this much.
  const double magnitude = std::pow(10, std::floor(std::log10(top / steps_max)));
  double step = 10 * magnitude;
  for (const double factor : {5, 2, 1}) {
    if (top / (factor * magnitude) <= steps_max + rounding) step = factor * magnitude;
  }
  std::vector<double> ticks;
  for (int i = 0; i <= std::ceil(top / step - rounding); ++i) ticks.push_back(i * step);
  return ticks;
}

std::vector<double> logarithmic_ticks(double bottom, double top) {
  std::vector<double> ticks;
  const int last = static_cast<int>(std::floor(std::log10(top))) + 1;
  for (int power = static_cast<int>(std::floor(std::log10(bottom))); power <= last; ++power) {
    ticks.push_back(std::pow(10, power));
  }
  return ticks;
}

// A very wide interval runs off the edge, so that it does not flatten everything else.
double top_of(const Chart& chart) {
  const double largest = chart.largest();
  double top = largest;
  for (const Series& series : chart.series) {
    for (const Mark& mark : series.marks) {
      if (mark.interval) top = std::max(top, std::min(mark.interval->second, 1.5 * largest));
    }
  }
  return top;
}

Json spec_of(const Mark& mark, const Chart& chart) {
  Json spec = {{"at", mark.at}, {"value", mark.value}, {"text", chart.show(mark.value)}};
  if (chart.kind == Chart::lines) spec["place"] = chart.show_across(mark.at);
  if (mark.interval) {
    const auto [low, high] = *mark.interval;
    spec["interval"] = {
        {"low", low},
        {"high", high},
        {"text", fmt::format("95% interval {} to {}", chart.show(low), chart.show(high))}};
  }
  return spec;
}

}  // namespace

Series& Chart::series_named(const std::string& name) {
  const auto found = std::ranges::find(series, name, &Series::name);
  return found != series.end() ? *found : series.emplace_back(Series{name});
}

double Chart::largest() const {
  std::map<double, double> lengths;
  double most = 0;
  for (const Series& each : series) {
    for (const Mark& mark : each.marks) {
      most = std::max(most, kind == stacks ? lengths[mark.at] += mark.value : mark.value);
    }
  }
  return most;
}

double Chart::smallest() const {
  double least = largest();
  for (const Series& each : series) {
    for (const Mark& mark : each.marks) least = std::min(least, mark.value);
  }
  return least;
}

std::string spec_of(const Chart& chart, bool predicted) {
  constexpr std::array kinds = {"lines", "bars", "stacks", "dots"};
  const bool logarithmic = chart.logarithmic && chart.smallest() > 0;
  Json spec = {{"kind", kinds.at(chart.kind)}, {"title", chart.title}, {"predicted", predicted},
               {"logarithmic", logarithmic},   {"cpus", chart.cpus},   {"labels", chart.labels},
               {"across", chart.across}};
  for (const double tick : logarithmic ? logarithmic_ticks(chart.smallest(), top_of(chart))
                                       : linear_ticks(top_of(chart))) {
    spec["ticks"].push_back({{"value", tick}, {"text", without_trailing_zeros(chart.show(tick))}});
  }
  for (const Series& series : chart.series) {
    Json marks = Json::array();
    for (const Mark& mark : series.marks) marks.push_back(spec_of(mark, chart));
    spec["series"].push_back({{"name", series.name},
                              {"muted", series.muted},
                              {"predicted", predicted && !series.published},
                              {"marks", std::move(marks)}});
  }
  return to_line(spec);
}

}  // namespace shmlab
