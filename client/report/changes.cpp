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
  add_column(table, comparison, {quantity.heading() + " before"},
             [&](const Row& row, const Group&) {
               return row.point->change ? show_in(quantity.unit(), row.point->change->before) : "-";
             });
  add_column(table, comparison, {"now"}, cells_of(quantity));
  add_column(table, comparison, {"change", Column::text}, [&](const Row& row, const Group&) {
    return row.point->change ? judged_cell(*row.point->change, quantity) : Cell("not compared");
  });
  add_column(table, comparison, {"95% interval"}, [](const Row& row, const Group&) {
    return row.point->change ? interval_cell(*row.point->change) : "";
  });
  document.table(std::move(table));
}

}  // namespace shmlab
