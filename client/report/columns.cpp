#include "client/report/columns.hpp"

#include "client/report/figures.hpp"

namespace shmlab {

void add_column(Table& table, const Comparison& comparison, const Column& column,
                const CellMaker& make) {
  std::vector<Cell> cells;
  for (const Group& group : comparison.groups) {
    for (const Row& row : group) cells.push_back(make(row, group));
  }
  const auto blank = [](const Cell& cell) { return cell.text.empty() || cell.text == "-"; };
  if (std::ranges::all_of(cells, blank)) return;
  table.columns.push_back(column);
  for (size_t i = 0; i < cells.size(); ++i) table.rows[i].push_back(std::move(cells[i]));
}

CellMaker cells_of(const Quantity& quantity) {
  return [quantity](const Row& row, const Group& /*group*/) -> Cell {
    const std::optional<double> value = quantity.of(*row.point);
    return value && !row.point->failed() ? show_in(quantity.unit(), *value) : "-";
  };
}

Cell judged_cell(const Judgement& judgement, const Quantity& quantity) {
  const std::string ratio = judgement.ratio ? show_ratio(judgement.ratio->value) + " " : "";
  if (judgement.verdict == Judgement::Outcome::same) {
    if (judgement.ratio && !judgement.ratio->low) return ratio + "one trial";
    constexpr std::array words = {"same", "too noisy", "too close"};  // By reason.
    return ratio + words.at(static_cast<size_t>(
                       judgement.reason.value_or(Judgement::Reason::no_difference)));
  }
  const bool better = judgement.verdict == Judgement::Outcome::faster;
  const char* word = quantity.is_throughput() ? judgement.verdict_name()
                     : better                 ? "better"
                                              : "worse";
  return {ratio + word, better ? Tone::good : Tone::bad};
}

Cell interval_cell(const Judgement& judgement) {
  const Estimate ratio = judgement.ratio.value_or(Estimate{});
  if (!ratio.low || !ratio.high) return "";
  return {show_range(*ratio.low, *ratio.high), Tone::faint};
}

}  // namespace shmlab
