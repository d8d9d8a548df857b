// Other people's figures, beside ours.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

// Ratios are shown as verdicts give them: above 1 is better.
bool less_is_better(const std::string& unit, const Quantity& quantity) {
  const std::set<std::string> times = {"ns", "us", "ms", "s", "min"};
  if (times.contains(unit.substr(0, unit.find_first_of(" /")))) return true;
  if (lower_case(unit).find("cpu") != std::string::npos) return true;
  const bool is_rate = unit == "tps" || unit.ends_with("/s") || unit.starts_with("x");
  return !is_rate && quantity.better() == Better::less;
}

std::string with_unit(const Scalar& figure, const std::string& unit) {
  return figure.text + (figure.number && !unit.empty() ? " " + unit : "");
}

std::vector<Cell> ratio_cells(const Comparison& comparison, const Group& group, const Row& row) {
  const auto [baseline, theirs] = published_ratio(comparison, group, row);
  if (baseline == &row) return {"baseline", "baseline"};
  std::vector<Cell> cells = {theirs ? show_ratio(*theirs) : "-", "-"};
  if (const auto ours = our_ratio(comparison, row, *baseline); ours && ours->ratio) {
    cells[1] = judged_cell(*ours, comparison.ranked_by);
  }
  return cells;
}

Table unmatched_figures(const Comparison& comparison, const std::string& unit) {
  Table table = {{{"step", Column::key}, {"at", Column::text}, {"published"}}};
  const std::vector<const Row*> rows = comparison.rows();
  for (const ExperimentInfo::Figure& figure : comparison.experiment->published) {
    const auto shown = [&](const Row* row) {
      return row->point->label == figure.label && row->point->published == figure.value;
    };
    if (std::ranges::any_of(rows, shown)) continue;
    std::vector<std::string> where;
    for (const auto& [name, value] : figure.where) where.push_back(name + "=" + value.text);
    table.rows.push_back({figure.label, join(where, " "), with_unit(figure.value, unit)});
  }
  return table;
}

}  // namespace

PublishedRatio published_ratio(const Comparison& comparison, const Group& group, const Row& row) {
  const auto figure = [](const Row& each) {
    return each.point->published.value_or(Scalar{}).number.value_or(0);
  };
  const auto found = std::ranges::find_if(group, [&](const Row& each) { return figure(each) > 0; });
  const Row& first = found == group.end() ? group.front() : *found;
  if (&first == &row || figure(row) <= 0) return {&first, {}};
  const bool inverse = less_is_better(comparison.experiment->published_unit, comparison.ranked_by);
  return {&first, inverse ? figure(first) / figure(row) : figure(row) / figure(first)};
}

std::optional<Judgement> our_ratio(const Comparison& comparison, const Row& row,
                                   const Row& baseline) {
  const Quantity& quantity = comparison.ranked_by;
  for (const Point* point : {row.point, baseline.point}) {
    if (point->failed() || !point->unjudged.empty() || !quantity.of(*point)) return {};
  }
  if (quantity.better() == Better::neither) return {};
  return judge(quantity, *row.point, *baseline.point);
}

void add_published(Document& document, const Comparison& comparison) {
  if (comparison.experiment->published.empty() || comparison.is_on(Engine::checker)) return;
  const std::string& unit = comparison.experiment->published_unit;
  const std::string& source = comparison.experiment->published_on;
  const Quantity& quantity = comparison.ranked_by;
  std::string ours = comparison.is_on(Engine::model) ? "our prediction" : "our ratio";
  if (!quantity.is_throughput()) ours += " in " + quantity.heading();
  Table table = comparison.keyed_table();
  table.rows.clear();
  table.columns.insert(table.columns.end(),
                       {{"published", Column::text}, {"their ratio"}, {ours, Column::text}});
  for (const Group& group : comparison.groups) {
    for (const Row& row : group) {
      const std::optional<Scalar>& figure = row.point->published;
      if (!figure) continue;
      std::vector<Cell>& cells = table.rows.emplace_back(row.keys.begin(), row.keys.end());
      cells.emplace_back(with_unit(*figure, unit));
      std::ranges::move(ratio_cells(comparison, group, row), std::back_inserter(cells));
    }
  }
  document.paragraph("Published figures" + (source.empty() ? "" : " (" + source + ")") +
                     (table.rows.empty() ? ", for points not run here:" : "; above 1x is better:"));
  document.table(std::move(table));
  document.table(unmatched_figures(comparison, unit));
}

}  // namespace shmlab
