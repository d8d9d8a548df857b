// Other people's figures, beside ours.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// Ratios are shown as verdicts give them: above 1 is better.
bool less_is_better(const std::string& unit, const Metric& metric) {
  const std::set<std::string> times = {"ns", "us", "ms", "s", "min"};
  if (times.contains(unit.substr(0, unit.find_first_of(" /")))) return true;
  if (lower_case(unit).find("cpu") != std::string::npos) return true;
  const bool is_rate = unit == "tps" || unit.ends_with("/s") || unit.starts_with("x");
  return !is_rate && !metric.more_is_better();
}

std::string with_unit(const Json& figure, const std::string& unit) {
  return text_of(figure) + (figure.is_number() && !unit.empty() ? " " + unit : "");
}

std::vector<Cell> ratio_cells(const Comparison& comparison, const Group& group, const Row& row) {
  const auto [baseline, theirs] = published_ratio(comparison, group, row);
  if (baseline == &row) return {"baseline", "baseline"};
  std::vector<Cell> cells = {theirs ? show_ratio(*theirs) : "-", "-"};
  const Json ours = our_ratio(comparison, row, *baseline);
  if (!ours.is_null() && !ours.at("ratio").is_null()) {
    cells[1] = (ours.at("verdict") == "same" ? "(same) " : "") + show_ratio(ours.at("ratio"));
  }
  return cells;
}

Table unmatched_figures(const Comparison& comparison, const std::string& unit) {
  Table table = {{{"step", Column::key}, {"at", Column::text}, {"published"}}};
  const std::vector<const Row*> rows = comparison.rows();
  for (const Json& figure : comparison.experiment->at("published")) {
    const auto shown = [&](const Row* row) {
      return row->point->value("label", Json()) == figure.at("label") &&
             row->point->value("published", Json()) == figure.at("value");
    };
    if (std::ranges::any_of(rows, shown)) continue;
    std::vector<std::string> where;
    for (const auto& [name, value] : figure.at("where").items()) {
      where.push_back(name + "=" + text_of(value));
    }
    table.rows.push_back(
        {text_of(figure.at("label")), join(where, " "), with_unit(figure.at("value"), unit)});
  }
  return table;
}

}  // namespace

PublishedRatio published_ratio(const Comparison& comparison, const Group& group, const Row& row) {
  const auto figure = [](const Row& each) {
    const Json value = each.point->value("published", Json());
    return value.is_number() ? value.get<double>() : 0;
  };
  const auto found = std::ranges::find_if(group, [&](const Row& each) { return figure(each) > 0; });
  const Row& first = found == group.end() ? group.front() : *found;
  if (&first == &row || figure(row) <= 0) return {&first, {}};
  const bool inverse = less_is_better(comparison.experiment->value("published_unit", ""),
                                      ranking_metric(*comparison.result, comparison.first()));
  return {&first, inverse ? figure(first) / figure(row) : figure(row) / figure(first)};
}

Json our_ratio(const Comparison& comparison, const Row& row, const Row& baseline) {
  if (has_failed(*row.point) || has_failed(*baseline.point)) return nullptr;
  const bool interleaved = row.point->at("engine") == "native" &&
                           row.point->value("run", 0) == baseline.point->value("run", 0);
  return judge(ranking_metric(*comparison.result, comparison.first()), *row.point, *baseline.point,
               interleaved);
}

void add_published(Document& document, const Comparison& comparison) {
  if (!comparison.experiment->contains("published") || comparison.is_on("checker")) return;
  const std::string unit = comparison.experiment->value("published_unit", "");
  const std::string source = comparison.experiment->value("published_on", "");
  const Metric metric = ranking_metric(*comparison.result, comparison.first());
  std::string ours = comparison.is_on("model") ? "our prediction" : "our ratio";
  if (metric.name() != "throughput") ours += " in " + metric.heading();
  Table table = comparison.keyed_table();
  table.rows.clear();
  table.columns.insert(table.columns.end(), {{"published", Column::text}, {"their ratio"}, {ours}});
  for (const Group& group : comparison.groups) {
    for (const Row& row : group) {
      if (!row.point->contains("published")) continue;
      std::vector<Cell>& cells = table.rows.emplace_back(row.keys.begin(), row.keys.end());
      cells.emplace_back(with_unit(row.point->at("published"), unit));
      std::ranges::move(ratio_cells(comparison, group, row), std::back_inserter(cells));
    }
  }
  document.paragraph("Published figures" + (source.empty() ? "" : " (" + source + ")") +
                     (table.rows.empty() ? ", for points not run here:" : "; above 1x is better:"));
  document.table(std::move(table));
  document.table(unmatched_figures(comparison, unit));
}

}  // namespace shmlab
