// The one table of an answer.
#pragma once

#include <functional>

#include "client/report/grid.hpp"

namespace shmlab {

using EntryCell = std::function<Cell(const GridEntry&)>;

// Levels go down the side and alternatives across, unless only the other way fits in a mail. Each
// of `extras` is given for the busiest level.
Table grid_table(const Grid& grid, const EntryCell& cell_of, const std::vector<Quantity>& extras);

void add_figures(Document& document, const Grid& grid);  // With their ratios.

}  // namespace shmlab
