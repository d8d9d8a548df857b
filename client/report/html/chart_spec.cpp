#include "client/report/html/chart_spec.hpp"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

#include "client/report/charts/axes.hpp"
#include "config/wire/fields.hpp"

namespace shmlab {
namespace {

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

Json spec_of(const Ticks& ticks) {
  Json list = Json::array();
  for (const auto& [value, text, room] : ticks)
    list.push_back({{"value", value}, {"text", text}, {"room", room}});
  return list;
}

}  // namespace

std::string spec_of(const Chart& chart) {
  constexpr std::array kinds = {"lines", "bars", "stacks", "dots"};
  Json spec = {{"kind", kinds.at(chart.kind)},
               {"title", chart.title},
               {"subtitle", chart.subtitle},
               {"predicted", chart.predicted},
               {"logarithmic", chart.is_logarithmic()},
               {"labels", chart.labels}};
  for (const Ticks& axis : value_axes(chart)) spec["axes"].push_back(spec_of(axis));
  if (chart.kind == Chart::lines) {
    const auto [least, most, ticks] = across_axis(chart);
    spec["across"] = {
        {"name", chart.across}, {"least", least}, {"most", most}, {"ticks", spec_of(ticks)}};
  }
  if (chart.landmark)
    spec["landmark"] = {{"at", chart.landmark->at}, {"text", chart.landmark->text}};
  for (const Series& series : chart.series) {
    Json marks = Json::array();
    for (const Mark& mark : series.marks) marks.push_back(spec_of(mark, chart));
    spec["series"].push_back({{"name", series.name},
                              {"muted", series.muted},
                              {"predicted", chart.predicted && !series.published},
                              {"marks", std::move(marks)}});
  }
  return to_line(spec);
}

}  // namespace shmlab
