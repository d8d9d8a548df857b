// The long table of a comparison, with a row for each point.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"

namespace shmlab {
namespace {

const std::vector<std::string>& columns_of(const Comparison& comparison) {
  const std::vector<std::string>& chosen = comparison.experiment->columns;
  return chosen.empty() ? comparison.result->workload_of(comparison.first()).columns : chosen;
}

CellMaker margins_of(const Quantity& quantity, bool marks_warnings) {
  return [=](const Row& row, const Group& /*group*/) -> Cell {
    const Estimate figure = quantity.estimate(*row.point).value_or(Estimate{});
    const std::string mark = marks_warnings && !row.point->warnings.empty() ? "*" : "";
    if (!figure.low || !figure.high || figure.value == 0 || row.point->failed()) return mark;
    const double reach = std::max(figure.value - *figure.low, *figure.high - figure.value);
    return {fmt::format("{}{:.0f}%", mark, std::ceil(100 * reach / figure.value)), Tone::faint};
  };
}

// The judged figure is the one of the answer's table. Its own median stands beside it, if they
// differ.
void add_judged_figure(Table& table, const Grid& grid, const std::string& heading) {
  const Comparison& comparison = grid.comparison;
  const Quantity& quantity = comparison.ranked_by;
  const CellMaker shown = [&](const Row& row, const Group&) {
    return grid.of(row).figure ? show_in(quantity.unit(), grid.of(row).value()) : "-";
  };
  add_column(table, comparison, {heading}, shown);
  add_column(table, comparison, {"+/-"}, margins_of(quantity, true));
  add_column(table, comparison, {"own median"}, [&](const Row& row, const Group& group) -> Cell {
    const std::string own = cells_of(quantity)(row, group).text;
    return {own == shown(row, group).text ? "" : own, Tone::faint};
  });
}

void add_judgement(Table& table, const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  const double largest = std::ranges::max(grid.entries(), {}, &GridEntry::value).value();
  std::set<const GridEntry*> baselines;
  for (const GridEntry& entry : grid.entries()) baselines.insert(entry.against);
  add_column(table, comparison, {"", Column::bar}, [&](const Row& row, const Group&) {
    return show_bar(grid.of(row).value() / largest);
  });
  add_column(table, comparison, {"verdict", Column::text},
             [&](const Row& row, const Group&) -> Cell {
               const GridEntry& entry = grid.of(row);
               if (row.point->failed()) return {"FAILED", Tone::bad};
               if (entry.judgement) return judged_cell(*entry.judgement, comparison.ranked_by);
               if (!row.point->unjudged.empty()) return "no verdict";
               return {baselines.contains(&entry) ? "baseline" : "", Tone::faint};
             });
  add_column(table, comparison, {"95% interval"}, [&](const Row& row, const Group&) {
    const std::optional<Judgement>& judgement = grid.of(row).judgement;
    return judgement ? interval_cell(*judgement, comparison.ranked_by) : "";
  });
}

void add_contention(Table& table, const Comparison& comparison) {
  add_column(table, comparison, {"most contended", Column::text}, [](const Row& row, const Group&) {
    const std::optional<Contention> most = most_contended(*row.point);
    return most ? most->lock : row.point->locks.empty() ? "-" : "none";
  });
  add_column(table, comparison, {"share of clients' time"}, [](const Row& row, const Group&) {
    const std::optional<Contention> most = most_contended(*row.point);
    return most && most->share ? show_percent(*most->share) : "-";
  });
}

}  // namespace

void add_point_rows(Document& document, const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  const Quantity& quantity = comparison.ranked_by;
  const std::string predicted = comparison.predicted();
  Table table = comparison.keyed_table();
  if (!quantity.is_throughput()) {
    add_column(table, comparison, {predicted + "ops/s"}, cells_of(Quantity::throughput()));
    add_column(table, comparison, {"+/-"}, margins_of(Quantity::throughput(), false));
  }
  add_judged_figure(table, grid,
                    predicted + (quantity.is_throughput() ? "ops/s" : quantity.heading()));
  add_judgement(table, grid);
  const size_t first_detail = table.columns.size();
  for (const std::string& name : columns_of(comparison)) {
    const Quantity each =
        comparison.quantity(name).comparable_in(*comparison.result, comparison.first());
    if (each.heading() == quantity.heading()) continue;
    add_column(table, comparison, {each.heading()}, cells_of(each));
  }
  add_contention(table, comparison);
  if (first_detail < table.columns.size()) table.columns[first_detail].starts_part = true;
  document.table(std::move(table));
}

}  // namespace shmlab
