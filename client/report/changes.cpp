// The table of `report --baseline`.
#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"

namespace shmlab {

void add_changes(Document& document, const Comparison& comparison) {
  const auto changed = [](const Row* row) { return row->point->change.has_value(); };
  if (std::ranges::none_of(comparison.rows(), changed)) return;
  const Quantity& quantity = comparison.ranked_by;
  Table table = comparison.keyed_table();
  // A point that fell behind its rate is judged by throughput, whatever the others are.
  const Quantity rate = Quantity::throughput();
  const auto judged_by = [&](const Row& row) -> const Quantity& {
    return row.point->change && row.point->change->metric == rate.name() ? rate : quantity;
  };
  const auto shown = [&](const Row& row, std::optional<double> value) {
    if (!value) return std::string("-");
    const bool is_exception = judged_by(row).name() != quantity.name();
    return show_in(judged_by(row).unit(), *value) + (is_exception ? " " + rate.heading() : "");
  };
  add_column(table, comparison, {quantity.heading() + " before"},
             [&](const Row& row, const Group&) {
               return row.point->change ? shown(row, row.point->change->before) : "-";
             });
  add_column(table, comparison, {"now"}, [&](const Row& row, const Group&) {
    return shown(row, judged_by(row).of(*row.point));
  });
  add_column(table, comparison, {"change", Column::text}, [&](const Row& row, const Group&) {
    return row.point->change ? judged_cell(*row.point->change, judged_by(row))
                             : Cell("not compared");
  });
  add_column(table, comparison, {"95% interval"}, [&](const Row& row, const Group&) {
    return row.point->change ? interval_cell(*row.point->change, judged_by(row)) : "";
  });
  document.table(std::move(table));
}

}  // namespace shmlab
