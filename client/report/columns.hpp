// Columns for a comparison's keyed table.
#pragma once

#include <functional>

#include "client/report/comparison.hpp"

namespace shmlab {

using CellMaker = std::function<Cell(const Row&, const Group&)>;

// A column that would hold nothing is left out.
void add_column(Table& table, const Comparison& comparison, const Column& column,
                const CellMaker& make);

CellMaker cells_of(const Quantity& quantity);
Cell interval_cell(const Judgement& judgement, const Quantity& quantity);
// Of a clear verdict, as the figures show it: "0.50x", or "2.00x more" where less is better.
std::string clear_ratio(const Judgement& judgement, const Quantity& quantity);
Cell judged_cell(const Judgement& judgement, const Quantity& quantity);

}  // namespace shmlab
