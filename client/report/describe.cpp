// The order of a report: the answer, its evidence, how far to trust it, and how to repeat it.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/report/figures.hpp"
#include "client/report/grid_table.hpp"
#include "client/report/published.hpp"
#include "client/report/sections.hpp"
#include "client/report/sizing.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

void add_violations(Document& document, const Comparison& comparison) {
  for (const Row* row : comparison.rows()) {
    for (const Violation& violation : row->point->violations) {
      const std::string name = row->name();
      const std::string where = name.empty() ? "" : " in " + name;
      const char* const heading = row->point->wrong ? "Expected violation" : "VIOLATION";
      document.paragraph(
          violation.kind == Violation::could_not_run
              ? fmt::format("FAILED{}: {}", where, violation.message)
              : fmt::format("{}{}: {}: {}", heading, where, violation.kind, violation.message),
          Tone::bad);
      add_story(document, *row->point, violation);
    }
  }
}

std::string settings_of(const Comparison& comparison, bool all) {
  const std::string shared = join(comparison.shared_settings(all), " ");
  const std::string& label = comparison.first().label;
  if (shared.empty() && label.empty() && !comparison.is_one_point()) return "";
  const std::string step = comparison.is_one_point() && !label.empty() ? " (" + label + ")" : "";
  return (comparison.differs_in(Comparison::workload_key) ? "Workloads"
                                                          : comparison.first().workload) +
         step + (shared.empty() ? "" : ", with " + shared) + ".";
}

void add_table(Document& document, const Grid& grid, Depth depth) {
  const Comparison& comparison = grid.comparison;
  if (comparison.is_on(Engine::checker)) return add_check_outcomes(document, comparison);
  if (comparison.is_one_point()) {
    add_point_in_depth(document, comparison, depth == Depth::details);
    return add_prediction(document, comparison, depth == Depth::details);
  }
  if (sizes_a_pool(comparison)) return add_misses(document, grid, depth == Depth::columns);
  depth == Depth::columns ? add_point_rows(document, grid) : add_figures(document, grid);
}

// Those that every comparison has are said once, at the end.
Sentences take_shared(std::vector<Sentences>& each) {
  Sentences shared = each.empty() ? Sentences() : each.front();
  for (const Sentences& own : each) {
    std::erase_if(shared, [&](const std::string& sentence) {
      return std::ranges::count(own, sentence) == 0;
    });
  }
  for (Sentences& own : each) {
    std::erase_if(own, [&](const std::string& sentence) {
      return std::ranges::count(shared, sentence) != 0;
    });
  }
  return shared;
}

}  // namespace

void add_evidence(Document& document, const Grid& grid, Depth depth) {
  const Comparison& comparison = grid.comparison;
  const bool stands_alone = comparison.is_one_point() || comparison.is_on(Engine::checker);
  if (stands_alone)
    document.paragraph(settings_of(comparison, depth == Depth::details), Tone::faint);
  add_table(document, grid, depth);
  // The command shows the settings, unless they are in a file.
  if (!stands_alone && comparison.result->scenario && depth != Depth::details) {
    const std::string shared = join(comparison.shared_settings(false), " ");
    if (!shared.empty()) document.note("settings: " + shared);
  }
  const bool is_refused = sizes_a_pool(comparison) && !has_sizing_answer(comparison);
  for (const std::string& warning : warnings_of(grid, depth == Depth::details)) {
    if (!is_refused || warning != comparison.first().unjudged)
      document.warning(warning);  // That is the answer.
  }
  if (!stands_alone)
    sizes_a_pool(comparison) ? add_sizing_words(document, comparison) : add_limits(document, grid);
  add_changes(document, comparison);
  add_violations(document, comparison);
}

void add_details(Document& document, const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  if (comparison.is_one_point() || comparison.is_on(Engine::checker)) return;
  document.paragraph(settings_of(comparison, true), Tone::faint);
  if (sizes_a_pool(comparison)) {
    if (grid.levels.size() > 1 && grid.alternatives.size() > 1) add_misses(document, grid, true);
    return;
  }
  add_point_rows(document, grid);
  add_prediction(document, comparison, true);
}

void add_overall(Document& document, const Result& result) {
  if (result.points.empty()) document.paragraph("There are no points to show.");
  if (result.baseline) {
    const auto& [file, compared, regressions, vanished] = *result.baseline;
    document.paragraph(fmt::format("Against {}: a clear regression in {} of {} points.", file,
                                   regressions, compared),
                       regressions > 0 ? Tone::bad : Tone::good);
  }
  for (const std::string& warning : result.warnings) document.warning(warning);
}

Document describe(const Result& result, Depth depth) {
  Document document;
  const auto is_checked = [](const Point& point) { return point.engine == Engine::checker; };
  if (std::ranges::none_of(result.points, is_checked)) document.width = Document::mail_width;
  const ScenarioInfo scenario = result.scenario.value_or(ScenarioInfo{});
  document.heading(scenario.title.empty() ? scenario.name : scenario.title);
  document.paragraph(scenario.question);
  document.note(scenario.source);
  add_overall(document, result);

  const std::vector<Comparison> comparisons = comparisons_of(result);
  std::vector<Sentences> trust;
  for (const Comparison& comparison : comparisons)
    trust.push_back(trust_in(Grid(comparison), depth == Depth::details));
  Sentences closing = take_shared(trust);
  const ExperimentInfo* introduced = nullptr;
  for (auto own_trust = trust.begin(); const Comparison& comparison : comparisons) {
    const Grid grid(comparison);
    const bool is_new = std::exchange(introduced, comparison.experiment) != comparison.experiment;
    const bool has_figures = !comparison.is_on(Engine::checker);
    if (is_new) document.heading(comparison.experiment->title);
    const auto [origin, words] = answer_of(grid);
    document.paragraph(origin.empty() ? words : origin + ": " + words, Tone::strong);
    if (is_new && has_figures) document.note(comparison.experiment->note);
    add_evidence(document, grid, depth);
    if (depth == Depth::details) add_details(document, grid);
    if (has_figures)
      (depth == Depth::details ? add_published_table : add_published_words)(document, grid);
    document.note(join(*own_trust++, " "));
  }
  if (!result.commands.empty())
    closing.push_back(fmt::format("By shmlab {}:", result.host.version));
  document.paragraph(join(closing, " "));
  for (const std::string& command : result.commands) document.command(command);
  document.command(result.rejudged_by);
  return document;
}

}  // namespace shmlab
