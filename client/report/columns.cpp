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

std::string clear_ratio(const Judgement& judgement, const Quantity& quantity) {
  const bool is_better = judgement.verdict == Judgement::Outcome::faster;
  const bool less_is_better = quantity.better() == Better::less;
  const char* const direction = is_better == less_is_better ? "less" : "more";
  if (!judgement.ratio) return direction;
  const double ratio = judgement.ratio->value;
  return less_is_better ? show_ratio(std::max(ratio, 1 / ratio)) + " " + direction
                        : show_ratio(ratio);
}

Cell judged_cell(const Judgement& judgement, const Quantity& quantity) {
  if (judgement.verdict == Judgement::Outcome::same) {
    if (judgement.ratio && !judgement.ratio->low) return "one trial";
    constexpr std::array words = {"no difference", "too noisy", "too close"};  // By reason.
    return words.at(
        static_cast<size_t>(judgement.reason.value_or(Judgement::Reason::no_difference)));
  }
  std::string text = clear_ratio(judgement, quantity);
  if (quantity.is_throughput())
    text = (judgement.ratio ? text + ", " : "") + judgement.verdict_name();
  return {text, judgement.verdict == Judgement::Outcome::faster ? Tone::good : Tone::bad};
}

Cell interval_cell(const Judgement& judgement, const Quantity& quantity) {
  const Estimate ratio = judgement.ratio.value_or(Estimate{});
  if (!ratio.low || !ratio.high) return "";
  const bool reads_more =
      quantity.better() == Better::less && judgement.verdict == Judgement::Outcome::slower;
  return {reads_more ? show_range(1 / *ratio.high, 1 / *ratio.low)
                     : show_range(*ratio.low, *ratio.high),
          Tone::faint};
}

}  // namespace shmlab
