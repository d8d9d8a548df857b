#include "client/report/charts/axes.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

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

Ticks with_texts(const std::vector<double>& values, const Chart& chart) {
  Ticks ticks;
  for (const double value : values)
    ticks.push_back({value, without_trailing_zeros(chart.show(value))});
  return ticks;
}

// The two ends come first. Then each middle one needs room between those that came before it.
void share_room(std::span<Tick> ticks, double span, double room_so_far) {
  constexpr double gap = 1.5;
  if (ticks.size() < 3) return;
  const auto room_between = [&](const Tick& left, const Tick& right) {
    const double width = static_cast<double>(left.text.size() + right.text.size()) / 2 + gap;
    return width * span / std::log(right.value / left.value);
  };
  const auto room_for = [&](const Tick& tick) {
    return std::max(room_between(ticks.front(), tick), room_between(tick, ticks.back()));
  };
  const auto middle = std::ranges::min_element(ticks.begin() + 1, ticks.end() - 1, {}, room_for);
  middle->room = std::max(room_for(*middle), room_so_far);
  share_room({ticks.begin(), middle + 1}, span, middle->room);
  share_room({middle, ticks.end()}, span, middle->room);
}

}  // namespace

Ticks value_ticks(const Chart& chart) {
  return with_texts(chart.is_logarithmic() ? logarithmic_ticks(chart.smallest(), top_of(chart))
                                           : linear_ticks(top_of(chart)),
                    chart);
}

std::vector<Ticks> value_axes(const Chart& chart) {
  constexpr size_t axes_max = 40;
  std::vector<Ticks> axes = {value_ticks(chart)};
  double lowest_top = chart.largest();
  for (const Series& series : chart.series) {
    const double top =
        series.marks.empty() ? 0 : std::ranges::max(series.marks, {}, &Mark::value).value;
    if (std::isnormal(top)) lowest_top = std::min(lowest_top, top);
  }
  while (!chart.is_logarithmic() && axes.size() < axes_max) {
    const double top = axes.back()[axes.back().size() - 2].value;
    if (top < lowest_top) break;
    axes.push_back(with_texts(linear_ticks(top), chart));
  }
  return axes;
}

AcrossAxis across_axis(const Chart& chart) {
  constexpr double margin = 1.15;
  std::set<double> places;
  for (const Series& series : chart.series) {
    for (const Mark& mark : series.marks) places.insert(mark.at);
  }
  Ticks ticks;
  for (const double place : places) ticks.push_back({place, chart.show_across(place)});
  if (chart.landmark) places.insert(chart.landmark->at);
  AcrossAxis axis = {*places.begin() / margin, *places.rbegin() * margin, std::move(ticks)};
  share_room(axis.ticks, std::log(axis.most / axis.least), 0);
  return axis;
}

}  // namespace shmlab
