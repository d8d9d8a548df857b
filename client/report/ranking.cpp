// The table of a comparison.
#include <fmt/format.h>

#include <cmath>

#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "client/report/sizing.hpp"
#include "client/report/standings.hpp"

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

void add_judgement(Table& table, const Comparison& comparison, const Quantity& quantity) {
  double largest = 0;
  const auto value = [&](const Row& row) {
    return row.point->failed() ? 0 : quantity.of(*row.point).value_or(0);
  };
  for (const Row* row : comparison.rows()) largest = std::max(largest, value(*row));
  add_column(table, comparison, {"", Column::bar},
             [&](const Row& row, const Group&) { return show_bar(value(row) / largest); });
  add_column(table, comparison, {"verdict", Column::text},
             [&](const Row& row, const Group& group) -> Cell {
               if (row.point->failed()) return {"FAILED", Tone::bad};
               if (row.verdict != nullptr) return judged_cell(*row.verdict, quantity);
               if (group.size() > 1 && !row.point->unjudged.empty()) return "no verdict";
               return {&row == baseline_of(group) ? "baseline" : "", Tone::faint};
             });
  add_column(table, comparison, {"95% interval"}, [](const Row& row, const Group&) {
    return row.verdict != nullptr ? interval_cell(*row.verdict) : "";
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

void add_ranking(Document& document, const Comparison& comparison) {
  if (comparison.rows().size() < 2 || comparison.is_on(Engine::checker)) return;
  if (sizes_a_pool(comparison)) return add_miss_table(document, comparison);
  const Quantity& quantity = comparison.ranked_by;
  const std::string predicted = comparison.predicted();
  Table table = comparison.keyed_table();
  add_column(table, comparison, {predicted + "ops/s"}, cells_of(Quantity::throughput()));
  add_column(table, comparison, {"+/-"}, margins_of(Quantity::throughput(), true));
  if (!quantity.is_throughput()) {
    add_column(table, comparison, {predicted + quantity.heading()}, cells_of(quantity));
    add_column(table, comparison, {"+/-"}, margins_of(quantity, false));
  }
  add_judgement(table, comparison, quantity);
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
  const auto warned = [](const Row* row) { return !row->point->warnings.empty(); };
  if (std::ranges::any_of(comparison.rows(), warned)) {
    document.paragraph("* This point has a warning.", Tone::faint);
  }
}

}  // namespace shmlab
