// What the checker searched and found, and which barriers it found to be needed.
#include <fmt/format.h>

#include <set>

#include "client/report/sections.hpp"
#include "config/base/text.hpp"
#include "config/settings/check_settings.hpp"

namespace shmlab {
namespace {

using Search = CheckReport::Search;
using Barrier = CheckReport::Barrier;

// Claims no more than was done.
std::string search_in_words(const Point& point) {
  if (!point.check) return "";
  if (point.check->search == Search::pct) return "random (PCT)";
  if (point.check->search == Search::replay) return "replay";
  const std::string bound = point.text(setting::preemptions);
  const bool gave_up = !point.check->complete && !point.failed();
  return fmt::format("exhaustive to {} preemption{}{}", bound, bound == "1" ? "" : "s",
                     gave_up ? ", UNFINISHED" : "");
}

std::string caveat_for(const Point& point) {
  if (point.failed() || !point.check) return "";
  if (point.check->search == Search::replay) return "That schedule does not fail in this build.";
  if (point.check->search == Search::pct)
    return "A random search that finds no violation is evidence, not proof.";
  if (!point.check->complete) {
    return "An unfinished search has seen only some schedules, and not a fair sample. Raise "
           "--schedules, or lower --preemptions, --clients or --ops.";
  }
  return "An exhaustive search covers its bound for one draw of the work; --seed draws another.";
}

void add_outcomes(Document& document, const Comparison& comparison) {
  Table table = comparison.keyed_table();
  table.columns.insert(table.columns.end(),
                       {{"search", Column::text}, {"schedules"}, {"outcome", Column::text}});
  auto cells = table.rows.begin();
  std::set<std::string> caveats;
  for (const Row* row : comparison.rows()) {
    const Point& point = *row->point;
    cells->emplace_back(search_in_words(point));
    cells->emplace_back(std::to_string(point.check ? point.check->schedules : 0));
    (cells++)->push_back(point.failed() ? Cell(point.violations.front().kind, Tone::bad)
                                        : Cell("no violation found", Tone::good));
    caveats.insert(caveat_for(point));
  }
  document.table(std::move(table));
  for (const std::string& caveat : caveats) document.paragraph(caveat, Tone::faint);
}

std::string barrier_name(const Barrier& barrier) { return barrier.order + " " + barrier.operation; }

Cell barrier_verdict(const Barrier& barrier) {
  if (!barrier.violation) return {"none found", Tone::faint};
  return {barrier.enough.empty() ? "NEEDED" : "NEEDED, as " + barrier.enough, Tone::strong};
}

void add_barriers(Document& document, const Row& row) {
  const std::optional<CheckReport>& check = row.point->check;
  if (!check || !check->barriers) return;
  const std::string memory = row.point->text(setting::memory);
  document.heading(row.name().empty() ? "Barriers" : "Barriers of " + row.name());
  Table table = {{{"source", Column::key}, {"barrier", Column::text}, {"verdict", Column::text}}};
  size_t needed = 0;
  size_t without_effect = 0;
  for (const Barrier& barrier : *check->barriers) {
    if (barrier.verdict == Barrier::Need::no_effect) {
      ++without_effect;
      continue;
    }
    table.rows.push_back({barrier.source, barrier_name(barrier), barrier_verdict(barrier)});
    if (!barrier.violation) continue;
    ++needed;
    document.paragraph(fmt::format("Without the {} at {}: {}", barrier_name(barrier),
                                   barrier.source, barrier.violation->message),
                       Tone::strong);
    add_story(document, *barrier.violation);
  }
  document.paragraph(fmt::format(
      "Under {}, {} of the {} barriers that were weakened {} needed.{}", memory, needed,
      table.rows.size(), needed == 1 ? "is" : "are",
      without_effect == 0 ? "" : fmt::format(" {} more have no effect there.", without_effect)));
  if (table.rows.empty()) return;
  document.table(std::move(table));
  document.paragraph(
      "Each was weakened alone. \"None found\" is no proof that one can go, and two such may cover "
      "for each other. \"As acquire\" names a weaker order with which nothing failed.",
      Tone::faint);
}

}  // namespace

void add_story(Document& document, const Violation& violation) {
  document.preformatted(join(violation.story, "\n"));
  if (!violation.replay.empty()) {
    document.preformatted("To see it again, add: --replay " + violation.replay);
  }
}

void add_check_outcomes(Document& document, const Comparison& comparison) {
  if (!comparison.is_on(Engine::checker)) return;
  add_outcomes(document, comparison);
  for (const Row* row : comparison.rows()) add_barriers(document, *row);
}

}  // namespace shmlab
