#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "client/report/sections.hpp"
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
      add_story(document, violation);
    }
  }
}

using AddSection = void (*)(Document&, const Comparison&);

// clang-format off
const std::vector<AddSection> findings = {
    add_point_in_depth,
    add_ranking,
    add_prediction,
    add_check_outcomes,
    add_published,
    add_changes,
    add_violations,
    add_verdict_words,
    add_release_differences,
};
// clang-format on

}  // namespace

void add_setup(Document& document, const Comparison& comparison) {
  const Point& point = comparison.first();
  const std::vector<const Row*> rows = comparison.rows();
  std::string text = comparison.differs_in(Comparison::workload_key) ? "Workloads" : point.workload;
  if (rows.size() == 1 && !point.label.empty()) text += " (" + rows[0]->name() + ")";
  if (comparison.is_on(Engine::checker)) {
    text += ", under the checker.";
  } else if (comparison.is_on(Engine::model)) {
    const bool one_machine = !comparison.differs_in(setting::machine.name);
    text += ", PREDICTED by the model" +
            (one_machine ? " for " + point.text(setting::machine) : "") + ", not measured.";
  } else {
    const HostInfo& host = comparison.host();
    text +=
        fmt::format(", measured on {} ({} CPUs{}).", host.cpu.empty() ? "an unknown CPU" : host.cpu,
                    host.cpus, point.host ? ", host " + (host.id.empty() ? "?" : host.id) : "");
  }
  if (!comparison.is_on(Engine::checker)) text += " An op is one " + comparison.operation() + ".";
  document.paragraph(text);
  document.paragraph(comparison.shared_settings(rows.size() == 1), Tone::faint);
}

void add_findings(Document& document, const Comparison& comparison) {
  for (const AddSection add_section : findings) add_section(document, comparison);
}

std::vector<std::string> warnings_in(const Result& result) {
  constexpr size_t shown_max = 12;
  std::vector<std::string> lines = result.warnings;
  const auto warned = [](const Point& point) { return !point.warnings.empty(); };
  if (std::ranges::none_of(result.points, warned)) return lines;
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::string>> points;
  for (const Comparison& comparison : comparisons_of(result)) {
    for (const Row* row : comparison.rows()) {
      for (const std::string& text : row->point->warnings) {
        if (!points.contains(text)) texts.push_back(text);
        points[text].push_back(row->name());
      }
    }
  }
  for (size_t i = 0; i < std::min(texts.size(), shown_max); ++i) {
    const std::vector<std::string>& names = points[texts[i]];
    std::string where = names.front();
    if (names.size() > 1) where += fmt::format(" and {} more", names.size() - 1);
    lines.push_back(names.size() == result.points.size() || names.front().empty()
                        ? texts[i]
                        : where + ": " + texts[i]);
  }
  if (texts.size() > shown_max) {
    lines.push_back(fmt::format("{} more, which JSON and CSV show", texts.size() - shown_max));
  }
  return lines;
}

void add_conclusion(Document& document, const Result& result) {
  if (result.points.empty()) document.paragraph("There are no points to show.");
  if (result.baseline) {
    const auto& [file, compared, regressions, vanished] = *result.baseline;
    document.paragraph(fmt::format("Against {}: a clear regression in {} of {} points.", file,
                                   regressions, compared),
                       regressions > 0 ? Tone::bad : Tone::good);
  }
  for (const std::string& warning : warnings_in(result)) document.warning(warning);
}

Document describe(const Result& result) {
  Document document;
  const ScenarioInfo scenario = result.scenario.value_or(ScenarioInfo{});
  document.heading(scenario.title.empty() ? scenario.name : scenario.title);
  document.paragraph(scenario.question);
  document.paragraph(scenario.source, Tone::faint);

  const ExperimentInfo* introduced = nullptr;
  for (const Comparison& comparison : comparisons_of(result)) {
    if (std::exchange(introduced, comparison.experiment) != comparison.experiment) {
      document.heading(comparison.experiment->title);
      if (!comparison.is_on(Engine::checker)) document.paragraph(comparison.experiment->note);
    }
    add_setup(document, comparison);
    add_findings(document, comparison);
  }
  add_conclusion(document, result);
  return document;
}

}  // namespace shmlab
