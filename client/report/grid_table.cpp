#include "client/report/grid_table.hpp"

#include <fmt/format.h>

#include <set>

#include "client/experiment/verdicts.hpp"
#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

std::vector<Cell> cells_along(const Strip& strip, size_t count, size_t GridEntry::*place,
                              const EntryCell& cell_of) {
  std::vector<Cell> cells(count, "");
  for (const GridEntry* entry : strip.entries) {
    Cell& cell = cells[entry->*place] =
        entry->point().failed() ? Cell("FAILED", Tone::bad) : cell_of(*entry);
    if (!entry->point().warnings.empty()) cell.aside += "*";
  }
  return cells;
}

void add_row(Table& table, const std::vector<std::string>& keys, const std::vector<Cell>& cells) {
  std::vector<Cell>& row = table.rows.emplace_back(keys.begin(), keys.end());
  row.insert(row.end(), cells.begin(), cells.end());
}

EntryCell cells_for(const Quantity& quantity) {
  return [make = cells_of(quantity)](const GridEntry& entry) { return make(*entry.row, {}); };
}

// One for each alternative.
std::vector<Cell> extra_cells(const Grid& grid, const Quantity& extra) {
  std::vector<Cell> cells(grid.alternatives.size(), "");
  for (const GridEntry* entry : grid.levels[grid.busiest_level()].entries)
    cells[entry->alternative] = cells_for(extra)(*entry);
  return cells;
}

std::string extra_heading(const Grid& grid, const Quantity& extra) {
  if (grid.levels.size() == 1) return extra.heading();
  return extra.heading() + " at " + join(grid.levels[grid.busiest_level()].keys);
}

Table levels_down(const Grid& grid, const EntryCell& cell_of, const std::vector<Quantity>& extras) {
  Table table;
  for (const std::string& heading : grid.level_headings)
    table.columns.push_back({heading, Column::key});
  for (const Strip& alternative : grid.alternatives) {
    table.columns.push_back(
        {alternative.name.empty() ? grid.comparison.ranked_by.heading() : alternative.name});
  }
  for (const Strip& level : grid.levels)
    add_row(table, level.keys,
            cells_along(level, grid.alternatives.size(), &GridEntry::alternative, cell_of));
  for (const Quantity& extra : extras) {
    if (grid.alternatives.size() == 1) {
      table.columns.push_back({extra.heading()});
      for (const GridEntry& entry : grid.entries())
        table.rows[entry.level].push_back(cells_for(extra)(entry));
    } else {
      std::vector<std::string> keys(grid.level_headings.size());
      keys.front() = extra_heading(grid, extra);
      add_row(table, keys, extra_cells(grid, extra));
    }
  }
  return table;
}

Table alternatives_down(const Grid& grid, const EntryCell& cell_of,
                        const std::vector<Quantity>& extras) {
  Table table;
  for (const std::string& heading : grid.alternative_headings)
    table.columns.push_back({heading, Column::key});
  if (table.columns.empty()) table.columns.push_back({"", Column::key});
  const size_t key_count = table.columns.size();
  for (const Strip& level : grid.levels)
    table.columns.push_back(
        {level.name.empty() ? grid.comparison.ranked_by.heading() : level.name});
  for (const Strip& alternative : grid.alternatives) {
    std::vector<std::string> keys = alternative.keys;
    keys.resize(key_count);
    add_row(table, keys, cells_along(alternative, grid.levels.size(), &GridEntry::level, cell_of));
  }
  for (const Quantity& extra : extras) {
    table.columns.push_back({extra_heading(grid, extra)});
    auto row = table.rows.begin();
    for (Cell& cell : extra_cells(grid, extra)) (row++)->push_back(std::move(cell));
  }
  return table;
}

bool fits(const Table& table) { return text_width(table) <= Document::mail_width; }

// Short, as it stands beside the figure that it agrees with.
std::string ratio_of_figures(const Judgement& judgement, const Quantity& quantity) {
  if (!judgement.ratio || quantity.better() != Better::less)
    return clear_ratio(judgement, quantity);
  const double ratio = judgement.ratio->value;
  return ratio > 1 ? "1/" + three_figures(ratio) : show_ratio(1 / ratio);
}

// A scenario's own columns, and the throughput where something else is judged.
std::vector<Quantity> extras_of(const Comparison& comparison) {
  std::vector<Quantity> extras;
  const auto keeps_its_rate = [](const Row* row) {
    return row->point->number(setting::rate) && !fell_behind(*row->point);
  };
  if (!comparison.ranked_by.is_throughput() &&
      !std::ranges::all_of(comparison.rows(), keeps_its_rate))
    extras.push_back(Quantity::throughput());
  for (const std::string& name : comparison.experiment->columns) {
    const Quantity extra =
        comparison.quantity(name).comparable_in(*comparison.result, comparison.first());
    const auto has_it = [&](const Row* row) { return extra.of(*row->point).has_value(); };
    if (extra.heading() != comparison.ranked_by.heading() &&
        std::ranges::any_of(comparison.rows(), has_it))
      extras.push_back(extra);
  }
  return extras;
}

std::string caption_of(const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  const Quantity& quantity = comparison.ranked_by;
  std::string caption =
      comparison.differs_in(Comparison::workload_key) ? "" : comparison.first().workload + ", ";
  caption += quantity.is_throughput() ? comparison.operation() + "s a second" : quantity.heading();
  const auto judged = std::ranges::find_if(
      grid.entries(), [](const GridEntry& entry) { return entry.against != nullptr; });
  if (judged == grid.entries().end()) return caption;
  return caption + ", and ratio to " +
         (grid.alternatives.size() > 1 ? grid.reference().name
                                       : grid.levels[judged->against->level].name);
}

// What stands after a figure that has no clear ratio, and what that means.
struct Word {
  std::string text;
  std::string meaning = {};
};

Word word_for(const GridEntry& entry, const Quantity& quantity) {
  const Judgement& judgement = entry.judgement.value();
  if (judgement.ratio && !judgement.ratio->low)
    return {ratio_of_figures(judgement, quantity) + "?", "? one trial"};
  if (judgement.reason == Judgement::Reason::too_noisy) return {"noisy"};
  if (judgement.reason != Judgement::Reason::unresolved) return {"same"};
  return {ratio_of_figures(judgement, quantity) + "~", "~ too close to tell"};
}

}  // namespace

Table grid_table(const Grid& grid, const EntryCell& cell_of, const std::vector<Quantity>& extras) {
  constexpr size_t across_max = 1000;
  constexpr size_t heading_max = 20;
  if (grid.levels.size() == 1 || grid.alternatives.size() > across_max)
    return alternatives_down(grid, cell_of, extras);
  Table usual = levels_down(grid, cell_of, extras);
  if (grid.alternatives.size() == 1 || grid.levels.size() > across_max) return usual;
  Table transposed = alternatives_down(grid, cell_of, extras);
  const auto is_long = [](const Strip& each) { return each.name.size() > heading_max; };
  const bool reads_badly = grid.level_headings.size() == 1 &&
                           (!extras.empty() || std::ranges::any_of(grid.alternatives, is_long));
  if (reads_badly && fits(transposed)) return transposed;
  return fits(usual) || text_width(usual) <= text_width(transposed) ? usual : transposed;
}

void add_figures(Document& document, const Grid& grid) {
  const Quantity& quantity = grid.comparison.ranked_by;
  const Strip& reference = grid.reference();
  std::set<std::string> legend;
  const auto cell_of = [&](const GridEntry& entry) {
    Cell cell = entry.figure ? show_in(quantity.unit(), entry.value()) : "-";
    // Where the reference cannot be judged another stands in, but the caption would belie that
    // ratio.
    if (entry.against == nullptr || &grid.alternatives[entry.against->alternative] != &reference)
      return cell;
    Word word;
    if (entry.is(Judgement::Outcome::same)) {
      word = word_for(entry, quantity);
    } else {
      word = {ratio_of_figures(entry.judgement.value(), quantity)};
      cell.tone = entry.is(Judgement::Outcome::faster) ? Tone::good : Tone::bad;
    }
    if (word.text.starts_with("1/")) legend.insert("1/N is N times less");
    if (!word.meaning.empty()) legend.insert(word.meaning);
    cell.aside = word.text;
    return cell;
  };
  std::vector<Quantity> extras = extras_of(grid.comparison);
  Table table = grid_table(grid, cell_of, {});
  const bool could_fit = fits(table);
  std::vector<std::string> left_out;
  for (; !extras.empty(); extras.pop_back()) {
    Table wider = grid_table(grid, cell_of, extras);
    if (fits(wider) || !could_fit) {
      table = std::move(wider);
      break;
    }
    left_out.insert(left_out.begin(), extras.back().heading());
  }
  table.caption = caption_of(grid);
  if (quantity.better() == Better::less) table.caption += "; less is better";
  for (const std::string& meaning : legend) table.caption += "; " + meaning;
  document.table(std::move(table));
  if (!left_out.empty()) document.note("in --details: " + join(left_out));
}

}  // namespace shmlab
