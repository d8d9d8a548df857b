// What the checker searched and found, and which barriers it found to be needed.
#include <fmt/format.h>

#include <set>

#include "client/report/chosen.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"
#include "config/settings/check_settings.hpp"
#include "config/settings/general.hpp"

namespace shmlab {
namespace {

using Search = CheckReport::Search;
using Barrier = CheckReport::Barrier;
using Proof = CheckReport::Proof;

// Claims no more than was done.
std::string search_in_words(const Point& point) {
  if (!point.check) return "";
  if (point.check->search == Search::pct) return "random (PCT)";
  if (point.check->search == Search::replay) return "replay";
  if (point.check->search == Search::complete) {
    return point.check->proved || point.failed() ? "complete" : "complete, UNFINISHED";
  }
  const std::string bound = point.text(setting::preemptions);
  const bool gave_up = !point.check->complete && !point.failed();
  return fmt::format("exhaustive to {} preemption{}{}", bound, bound == "1" ? "" : "s",
                     gave_up ? ", UNFINISHED" : "");
}

std::string caveat_for(const Point& point) {
  if (point.failed() || !point.check) return "";
  if (point.check->search == Search::replay) return "That schedule does not fail in this build.";
  if (point.check->search == Search::complete || point.check->proved) return "";
  if (point.check->search == Search::pct)
    return "A random search that finds no violation is evidence, not proof.";
  if (!point.check->complete) {
    return "An unfinished search has seen only some schedules, and not a fair sample. Raise "
           "--schedules, or lower --preemptions, --clients or --ops.";
  }
  return "An exhaustive search covers its bound for one draw of the work; --seed draws another.";
}

std::string size_in_words(const Proof& proof) {
  const std::string clients = counted(proof.clients, "client");
  return proof.ops ? clients + " of " + counted(*proof.ops, "operation") : clients;
}

const Proof* proof_of(const Point& point) {
  return point.check && point.check->proof && !point.failed() ? &*point.check->proof : nullptr;
}

// For a point that was searched at random, after its smallest configuration.
Cell smallest_in_words(const Point& point) {
  const Proof* const proof = proof_of(point);
  if (proof == nullptr || point.check->search == Search::complete) return "";
  const bool is_proved = proof->outcome == Proof::Outcome::proved;
  return {size_in_words(*proof) + (is_proved ? ": no schedule fails" : ": unfinished"),
          is_proved ? Tone::good : Tone::faint};
}

// What a complete search covered, or why it stopped.
std::string coverage_of(const Point& point) {
  const Proof* const proof = proof_of(point);
  if (proof == nullptr) return "";
  if (proof->outcome == Proof::Outcome::proved) {
    return fmt::format(
        "\"No schedule fails\" covers {} under {}, with any number of preemptions and {}. It "
        "leaves out: {}.",
        size_in_words(*proof), point.text(setting::memory),
        proof->every_draw ? "every draw of the work"
                          : "every draw that has few outcomes; the others are those of --seed " +
                                point.text(setting::seed),
        join(proof->omits, "; "));
  }
  if (point.check->search != Search::complete) return "";
  if (proof->outcome == Proof::Outcome::schedule_too_long) {
    return "Nothing is proved: a schedule was too long for a complete search. An operation is "
           "large, or a process polls in a loop that writes.";
  }
  return "Nothing is proved: the budget ran out, and the schedules seen are not a fair sample. "
         "Raise --schedules, or lower --clients or --ops.";
}

Cell outcome_of(const Point& point) {
  if (point.failed()) return {point.violations.front().kind, Tone::bad};
  const bool is_proved = point.check && point.check->proved;
  return {is_proved ? "no schedule fails" : "no violation found", Tone::good};
}

void add_outcomes(Document& document, const Comparison& comparison) {
  Table table = comparison.keyed_table();
  table.columns.insert(table.columns.end(),
                       {{"search", Column::text}, {"schedules"}, {"outcome", Column::text}});
  const bool shows_smallest = std::ranges::any_of(comparison.rows(), [](const Row* row) {
    return !smallest_in_words(*row->point).text.empty();
  });
  if (shows_smallest) table.columns.push_back({"smallest configuration", Column::text});
  auto cells = table.rows.begin();
  std::set<std::string> caveats;
  for (const Row* row : comparison.rows()) {
    const Point& point = *row->point;
    cells->emplace_back(search_in_words(point));
    cells->emplace_back(std::to_string(point.check ? point.check->schedules : 0));
    cells->push_back(outcome_of(point));
    if (shows_smallest) cells->push_back(smallest_in_words(point));
    ++cells;
    caveats.insert({caveat_for(point), coverage_of(point)});
  }
  document.table(std::move(table));
  for (const std::string& caveat : caveats) document.paragraph(caveat, Tone::faint);
}

std::string barrier_name(const Barrier& barrier) { return barrier.order + " " + barrier.operation; }

Cell barrier_verdict(const Barrier& barrier) {
  if (barrier.verdict == Barrier::Need::not_needed) return "not needed for this configuration";
  if (!barrier.violation) return {"none found", Tone::faint};
  if (barrier.enough.empty()) return {"NEEDED", Tone::strong};
  return {"NEEDED, as " + barrier.enough + (barrier.enough_proved ? " (proved)" : ""),
          Tone::strong};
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
    add_story(document, *row.point, *barrier.violation);
  }
  document.paragraph(fmt::format(
      "Under {}, {} of the {} barriers that were weakened {} needed.{}", memory, needed,
      table.rows.size(), needed == 1 ? "is" : "are",
      without_effect == 0 ? "" : fmt::format(" {} more have no effect there.", without_effect)));
  if (table.rows.empty()) return;
  document.table(std::move(table));
  document.paragraph(
      "Each was weakened alone, and two may cover for each other. \"Not needed\" comes from a "
      "complete search, and says nothing of more clients or operations; \"none found\" is no "
      "proof at all. \"As acquire\" names a weaker order with which nothing failed, and is no "
      "proof "
      "either unless it says so.",
      Tone::faint);
}

}  // namespace

void add_story(Document& document, const Point& point, const Violation& violation) {
  document.preformatted(join(violation.story, "\n"));
  if (violation.replay.empty()) return;
  document.paragraph("To see it again:");
  document.command(replay_command(point, violation.replay));
}

void add_check_outcomes(Document& document, const Comparison& comparison) {
  add_outcomes(document, comparison);
  for (const Row* row : comparison.rows()) add_barriers(document, *row);
}

}  // namespace shmlab
