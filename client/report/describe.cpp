#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/experiment/verdicts.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

void add_violations(Document& document, const Comparison& comparison) {
  for (const Row* row : comparison.rows()) {
    for (const Json& each : row->point->at("violations")) {
      const auto violation = each.get<Violation>();
      const std::string name = row->name();
      document.paragraph(
          fmt::format("{}{}: {}: {}",
                      row->point->contains("wrong") ? "Expected violation" : "VIOLATION",
                      name.empty() ? "" : " in " + name, violation.kind, violation.message),
          Tone::bad);
      add_story(document, violation);
    }
  }
}

using Section = void (*)(Document&, const Comparison&);

// clang-format off
const std::vector<Section> sections = {
    add_point_in_depth,
    add_ranking,
    add_prediction,
    add_check_outcomes,
    add_published,
    add_changes,
    add_violations,
    add_verdict_words,
};
// clang-format on

}  // namespace

void add_setup(Document& document, const Comparison& comparison) {
  const Json& point = comparison.first();
  const std::vector<const Row*> rows = comparison.rows();
  const bool one_workload = std::ranges::count(comparison.key_headings, "workload") == 0;
  std::string text = one_workload ? text_of(point.at("workload")) : "Workloads";
  if (rows.size() == 1 && point.contains("label")) text += " (" + rows[0]->name() + ")";
  if (comparison.is_on("checker")) {
    text += ", under the checker.";
  } else if (comparison.is_on("model")) {
    const bool one_machine = std::ranges::count(comparison.key_headings, "machine") == 0;
    const Json machine = point.at("settings").value("machine", Json());
    text += ", PREDICTED by the model" + (one_machine ? " for " + text_of(machine) : "") +
            ", not measured.";
  } else {
    const Json& host = comparison.host();
    text += fmt::format(", measured on {} ({} CPUs{}).", host.value("cpu", "an unknown CPU"),
                        host.value("cpus", 0),
                        point.contains("host") ? ", host " + host.value("id", "?") : "");
  }
  if (!comparison.is_on("checker")) text += " An op is one " + operation_of(comparison) + ".";
  document.paragraph(text);
  document.paragraph(comparison.shared_settings(rows.size() == 1), Tone::faint);
}

void add_findings(Document& document, const Comparison& comparison) {
  for (const Section add_section : sections) add_section(document, comparison);
}

std::string operation_of(const Comparison& comparison) {
  const WorkloadSpec* workload = lookup_workload(text_of(comparison.first().at("workload")));
  const bool mixed = std::ranges::count(comparison.key_headings, "workload") != 0;
  return std::string(workload == nullptr || mixed ? "operation" : workload->operation);
}

std::vector<std::string> warnings_in(const Json& result) {
  constexpr size_t shown_max = 12;
  std::vector<std::string> lines = result.value("warnings", std::vector<std::string>{});
  const auto warned = [](const Json& point) { return !point.at("warnings").empty(); };
  if (std::ranges::none_of(result.at("points"), warned)) return lines;
  std::vector<std::string> texts;
  std::map<std::string, std::vector<std::string>> points;
  for (const Comparison& comparison : comparisons_of(result)) {
    for (const Row* row : comparison.rows()) {
      for (const std::string text : row->point->at("warnings")) {
        if (!points.contains(text)) texts.push_back(text);
        points[text].push_back(row->name());
      }
    }
  }
  for (size_t i = 0; i < std::min(texts.size(), shown_max); ++i) {
    const std::vector<std::string>& names = points[texts[i]];
    std::string where = names.front();
    if (names.size() > 1) where += fmt::format(" and {} more", names.size() - 1);
    lines.push_back(names.size() == result.at("points").size() || names.front().empty()
                        ? texts[i]
                        : where + ": " + texts[i]);
  }
  if (texts.size() > shown_max) {
    lines.push_back(fmt::format("{} more, which JSON and CSV show", texts.size() - shown_max));
  }
  return lines;
}

void add_conclusion(Document& document, const Json& result) {
  if (result.at("points").empty()) document.paragraph("There are no points to show.");
  if (const Json baseline = result.value("baseline", Json()); !baseline.is_null()) {
    const size_t regressions = baseline.at("regressions");
    document.paragraph(
        fmt::format("Against {}: a clear regression in {} of {} points.",
                    text_of(baseline.at("file")), regressions, text_of(baseline.at("compared"))),
        regressions > 0 ? Tone::bad : Tone::good);
  }
  for (const std::string& warning : warnings_in(result)) document.warning(warning);
}

Document describe(const Json& result) {
  Document document;
  const Json scenario = result.value("scenario", Json::object());
  const std::string title = scenario.value("title", "");
  document.heading(title.empty() ? scenario.value("name", "") : title);
  document.paragraph(scenario.value("question", ""));
  document.paragraph(scenario.value("source", ""), Tone::faint);
  const Json* introduced = nullptr;
  for (const Comparison& comparison : comparisons_of(result)) {
    if (std::exchange(introduced, comparison.experiment) != comparison.experiment) {
      document.heading(comparison.experiment->value("title", ""));
      if (!comparison.is_on("checker"))
        document.paragraph(comparison.experiment->value("note", ""));
    }
    add_setup(document, comparison);
    add_findings(document, comparison);
  }
  add_conclusion(document, result);
  return document;
}

}  // namespace shmlab
