// What the checker searched and found, and which barriers it found to be needed.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "client/experiment/verdicts.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

Json check_of(const Json& point) { return point.value("check", Json::object()); }

// Claims no more than was done.
std::string search_in_words(const Json& point) {
  const Json check = check_of(point);
  const std::string search = check.value("search", "");
  if (search != "exhaustive") return search == "pct" ? "random (PCT)" : search;
  const std::string bound = text_of(point.at("settings").value("preemptions", Json()));
  const bool gave_up = !check.value("complete", false) && !has_failed(point);
  return fmt::format("exhaustive to {} preemption{}{}", bound, bound == "1" ? "" : "s",
                     gave_up ? ", UNFINISHED" : "");
}

std::string caveat_for(const Json& point) {
  const Json check = check_of(point);
  const std::string search = check.value("search", "");
  if (has_failed(point)) return "";
  if (search == "replay") return "That schedule does not fail in this build.";
  if (search == "pct") return "A random search that finds no violation is evidence, not proof.";
  if (search != "exhaustive") return "";
  if (!check.value("complete", false)) {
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
    const Json& point = *row->point;
    cells->emplace_back(search_in_words(point));
    cells->emplace_back(fmt::format("{:.0f}", point.at("metrics").value("schedules", 0.0)));
    (cells++)->push_back(has_failed(point)
                             ? Cell(point.at("violations").front().at("kind"), Tone::bad)
                             : Cell("no violation found", Tone::good));
    caveats.insert(caveat_for(point));
  }
  document.table(std::move(table));
  for (const std::string& caveat : caveats) document.paragraph(caveat, Tone::faint);
}

std::string barrier_name(const Json& barrier) {
  return fmt::format("{} {}", barrier.value("order", ""), barrier.value("operation", ""));
}

Cell barrier_verdict(const Json& barrier) {
  if (!barrier.contains("violation")) return {"none found", Tone::faint};
  const std::string enough = barrier.value("enough", "");
  return {enough.empty() ? "NEEDED" : "NEEDED, as " + enough, Tone::strong};
}

void add_counter_example(Document& document, const Json& barrier) {
  const auto violation = barrier.at("violation").get<Violation>();
  document.paragraph(fmt::format("Without the {} at {}: {}", barrier_name(barrier),
                                 barrier.value("source", ""), violation.message),
                     Tone::strong);
  add_story(document, violation);
}

void add_barriers(Document& document, const Row& row) {
  const Json check = check_of(*row.point);
  if (!check.contains("barriers")) return;
  const std::string memory = text_of(row.point->at("settings").value("memory", Json()));
  Table table = {{{"source", Column::key}, {"barrier", Column::text}, {"verdict", Column::text}}};
  size_t needed = 0;
  size_t without_effect = 0;
  for (const Json& barrier : check.at("barriers")) {
    if (barrier.value("verdict", "") == "no-effect") {
      ++without_effect;
      continue;
    }
    needed += barrier.contains("violation") ? 1 : 0;
    table.rows.push_back(
        {barrier.value("source", ""), barrier_name(barrier), barrier_verdict(barrier)});
  }
  document.heading(row.name().empty() ? "Barriers" : "Barriers of " + row.name());
  for (const Json& barrier : check.at("barriers")) {
    if (barrier.contains("violation")) add_counter_example(document, barrier);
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
  if (!comparison.is_on("checker")) return;
  add_outcomes(document, comparison);
  for (const Row* row : comparison.rows()) add_barriers(document, *row);
}

}  // namespace shmlab
