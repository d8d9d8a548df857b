// What a comparison found, in a sentence or two.
#include <fmt/format.h>

#include "client/experiment/verdicts.hpp"
#include "client/report/curve.hpp"
#include "client/report/figures.hpp"
#include "client/report/rivalry.hpp"
#include "client/report/sections.hpp"
#include "client/report/sizing.hpp"

namespace shmlab {
namespace {

std::string rate_in_words(const Comparison& comparison, double rate) {
  return fmt::format("{} {}s a second", show_number(rate), comparison.operation());
}

std::string bend_in_words(const Grid& grid, const Bend& bend) {
  constexpr std::array verbs = {"rises all the way to", "is flat from", "gains nothing clear past",
                                "peaks at", "cannot be judged past"};
  std::string words = fmt::format(
      "throughput {} {}, with {}", verbs.at(static_cast<size_t>(bend.kind)),
      grid.levels[bend.at->level].name, rate_in_words(grid.comparison, bend.at->value()));
  if (bend.kind == Bend::Kind::peaks) {
    words += fmt::format(", and falls to {} of that {}",
                         show_ratio(bend.last->value() / bend.at->value()),
                         at(grid.levels[bend.last->level].name));
  }
  return words + ".";
}

// For figures that have no rival, or no better direction.
std::string ends_in_words(const Grid& grid) {
  const Quantity& quantity = grid.comparison.ranked_by;
  GridEntries shown;
  for (const GridEntry& entry : grid.entries()) {
    if (entry.figure) shown.push_back(&entry);
  }
  if (shown.size() < 2)
    return fmt::format("{} of {} points have a figure.", shown.size(), grid.entries().size());
  const auto [least, most] = std::ranges::minmax(shown, {}, &GridEntry::value);
  const auto told = [&](const GridEntry* entry) {
    return fmt::format("{} ({})", show_in(quantity.unit(), entry->value()), entry->row->name());
  };
  const bool has_ratio =
      least->value() > 0 && !grid.comparison.differs_in(Comparison::workload_key);
  return fmt::format("the highest {} is {}, {} the lowest, {}.", quantity.heading(), told(most),
                     has_ratio ? show_ratio(most->value() / least->value()) : "and", told(least));
}

std::string lone_point_in_words(const Comparison& comparison) {
  const Point& point = comparison.first();
  if (point.failed() || !point.throughput) return "the run FAILED.";
  if (point.throughput->value == 0)
    return "no " + comparison.operation() + " was completed in the measured time.";
  const std::string limit = limit_in_words(comparison, point);
  return rate_in_words(comparison, point.throughput->value) + "." +
         (limit.empty() ? "" : " " + limit);
}

std::string check_in_words(const Comparison& comparison) {
  const std::vector<const Row*> rows = comparison.rows();
  const auto failures =
      std::ranges::count_if(rows, [](const Row* row) { return row->point->failed(); });
  const std::string where = rows.size() == 1 ? ""
                            : failures == 0
                                ? fmt::format(" in {} configurations", rows.size())
                                : fmt::format(" in {} of {} configurations", failures, rows.size());
  const auto is_proved = [](const Row* row) {
    return row->point->check && row->point->check->proved;
  };
  if (failures == 0 && std::ranges::all_of(rows, is_proved))
    return fmt::format("The checker proved that no schedule fails{}.", where);
  return fmt::format("The checker found {} violation{}.", failures == 0 ? "no" : "a", where);
}

// At a fixed rate, that says more than any cost.
std::string lag_in_words(const Grid& grid) {
  GridEntries behind;
  for (const GridEntry& entry : grid.entries()) {
    if (fell_behind(entry.point())) behind.push_back(&entry);
  }
  if (behind.empty()) return "";
  const std::string who = points_in_words(grid, behind);
  return (who.empty() ? "nothing kept up" : who + " did not keep up") + " with the rate; ";
}

// Those of its rivals are told with their verdicts.
std::string failures_of_reference(const Grid& grid) {
  GridEntries failed = grid.reference().entries;
  std::erase_if(failed, [](const GridEntry* entry) { return !entry->point().failed(); });
  if (failed.empty() || grid.comparison.is_one_point()) return "";
  const std::string who = points_in_words(grid, failed);
  return (who.empty() ? "every point" : who) + " FAILED; ";
}

std::string figures_in_words(const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  if (comparison.is_one_point()) return lone_point_in_words(comparison);
  const bool has_rivals = grid.levels.size() < grid.entries().size();
  if (has_rivals && comparison.ranked_by.better() != Better::neither &&
      !comparison.differs_in(Comparison::workload_key))
    return rivalry_in_words(grid);
  if (grid.alternatives.size() == 1) {
    if (const auto bend = bend_of(grid, grid.curve_through(grid.entries().front())))
      return bend_in_words(grid, *bend);
  }
  return ends_in_words(grid);
}

}  // namespace

std::string origin_of(const Comparison& comparison) {
  if (comparison.is_on(Engine::native))
    return "measured on " + counted(comparison.host().cpus, "CPU");
  constexpr size_t named_max = 3;
  std::vector<std::string> machines;
  for (const Row* row : comparison.rows()) {
    const std::string machine = row->point->text(setting::machine);
    if (std::ranges::count(machines, machine) == 0) machines.push_back(machine);
    if (machines.size() > named_max) return "PREDICTED for several machines";
  }
  return "PREDICTED for " + listed(machines);
}

Answer answer_of(const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  if (comparison.is_on(Engine::checker)) return {"", check_in_words(comparison)};
  if (sizes_a_pool(comparison)) {
    if (std::string words = sizing_headline(comparison); !words.empty()) return {"", words};
  }
  return {capitalised(origin_of(comparison)),
          failures_of_reference(grid) + lag_in_words(grid) + figures_in_words(grid)};
}

}  // namespace shmlab
