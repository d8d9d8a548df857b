#include "client/report/html/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/report/html/assets.hpp"
#include "client/report/html/charts.hpp"
#include "client/report/html/markup.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using html::element;
using html::escaped;
using html::markup_of;

// So that the page of a very large comparison still opens at once.
constexpr size_t charted_comparisons_max = 40;
constexpr size_t points_in_depth_max = 100;

std::string badge_of(const Comparison& comparison) {
  if (comparison.is_on(Engine::model)) return element("span", "Predicted", "badge predicted");
  return element("span", comparison.is_on(Engine::checker) ? "Checked" : "Measured", "badge");
}

std::string verdict_of(const Comparison& comparison) {
  return "<p class=\"verdict\">" + badge_of(comparison) +
         escaped(printable(headline_of(comparison))) + "</p>\n";
}

std::string figures_of(const std::vector<Chart>& charts, const Comparison& comparison) {
  if (charts.empty()) return "";
  std::string text = "<div class=\"charts\">\n";
  for (const Chart& chart : charts) {
    text += fmt::format(
        "<figure><canvas role=\"img\" aria-label=\"{}. The tables hold its figures.\" "
        "data-chart=\"{}\"></canvas></figure>\n",
        escaped(printable(chart.title)), escaped(spec_of(chart, comparison.is_on(Engine::model))));
  }
  return text + "</div>\n";
}

// What `shmlab run` would have shown for each.
std::string points_in_depth(const Comparison& comparison) {
  std::vector<const Row*> rows = comparison.rows();
  if (rows.size() < 2 || comparison.is_on(Engine::checker)) return "";
  std::string summary = "Each point in depth";
  if (rows.size() > points_in_depth_max) {
    summary += fmt::format(" (the first {} of {})", points_in_depth_max, rows.size());
    rows.resize(points_in_depth_max);
  }
  const ExperimentInfo no_experiment;
  std::string text = "<details>" + element("summary", summary);
  for (const Row* row : rows) {
    const Comparison alone = {
        comparison.result, &no_experiment, comparison.ranked_by, {}, {{*row}}};
    Document document;
    document.paragraph(alone.shared_settings(true), Tone::faint);
    add_findings(document, alone);
    text += "<details>" + element("summary", row->name()) + markup_of(document) + "</details>\n";
  }
  return text + "</details>\n";
}

Charts charts_to_show(const Comparison& comparison, size_t index) {
  if (index >= charted_comparisons_max) {
    return {.left_out =
                fmt::format("Only the first {} sections have charts.", charted_comparisons_max)};
  }
  Charts charts = charts_of(comparison);
  if (assets::chart_library.empty() && !(charts.outcomes.empty() && charts.causes.empty())) {
    return {.left_out = "The charts are left out, because this shmlab was built without Chart.js."};
  }
  return charts;
}

std::string section_of(const Comparison& comparison, size_t index, const Charts& charts) {
  Document setup;
  if (!comparison.is_on(Engine::checker)) setup.paragraph(comparison.experiment->note);
  add_setup(setup, comparison);
  Document findings;
  add_findings(findings, comparison);
  std::string text =
      comparison.is_on(Engine::model) ? "<section class=\"predicted\">\n" : "<section>\n";
  text += element("h2", comparison.experiment->title);
  if (index > 0) text += verdict_of(comparison);  // The first one opens the page.
  text += markup_of(setup) + figures_of(charts.outcomes, comparison) + markup_of(findings);
  text += figures_of(charts.causes, comparison) + element("p", charts.left_out, "faint");
  return text + points_in_depth(comparison) + "</section>\n";
}

std::string title_of(const Result& result, const std::vector<Comparison>& comparisons) {
  const ScenarioInfo scenario = result.scenario.value_or(ScenarioInfo{});
  if (!scenario.title.empty()) return scenario.title;
  if (!scenario.name.empty()) return scenario.name;
  std::vector<std::string> workloads;
  for (const Point& point : result.points) {
    if (std::ranges::count(workloads, point.workload) == 0) workloads.push_back(point.workload);
  }
  if (workloads.size() != 1) return "shmlab results";
  const std::string varied = join(comparisons.front().key_headings);
  return fmt::format("The {} workload{}", workloads.front(),
                     varied.empty() ? "" : ", by " + varied);
}

// Whatever should make a reader doubt the verdict stands right under it.
std::string header_of(const Result& result, const std::vector<Comparison>& comparisons) {
  const ScenarioInfo scenario = result.scenario.value_or(ScenarioInfo{});
  Document doubts;
  const auto failures = std::ranges::count_if(
      result.points, [](const Point& point) { return point.failed() && !point.wrong; });
  if (failures > 0) {
    doubts.paragraph(fmt::format("FAILED: {} of {} points.", failures, result.points.size()),
                     Tone::bad);
  }
  add_conclusion(doubts, result);
  return "<header>\n" + element("h1", title_of(result, comparisons)) +
         (comparisons.empty() ? "" : verdict_of(comparisons.front())) + markup_of(doubts) +
         element("p", scenario.question) + element("p", scenario.source, "faint") + "</header>\n";
}

std::string footer_of(const Result& result, bool has_charts) {
  Document document;
  for (const std::string& command : result.commands) document.preformatted(command);
  Table hosts = {{{"host", Column::key}},
                 {{"CPU"}, {"CPUs"}, {"kernel"}, {"shmlab version"}, {"compiler"}}};
  for (const HostInfo& host : result.hosts.empty() ? std::vector{result.host} : result.hosts) {
    hosts.columns.push_back({host.id.empty() ? "?" : host.id, Column::text});
    auto cells = hosts.rows.begin();
    for (const std::string& text :
         {host.cpu, std::to_string(host.cpus), host.kernel, host.version, host.compiler}) {
      (cells++)->emplace_back(text.empty() ? "-" : text);
    }
  }
  document.table(std::move(hosts));
  if (has_charts) {
    document.paragraph(
        "Whiskers are 95% intervals. Points that failed are left out of the charts, which are "
        "drawn "
        "by Chart.js (copyright Chart.js Contributors, MIT licence).",
        Tone::faint);
  }
  return "<footer>\n" + element("h2", "How this was made") + markup_of(document) + "</footer>\n";
}

}  // namespace

std::string result_as_html(const Result& result) {
  const std::vector<Comparison> comparisons = comparisons_of(result);
  std::string body = header_of(result, comparisons) + "<main>\n";
  bool has_charts = false;
  for (size_t i = 0; i < comparisons.size(); ++i) {
    const Charts charts = charts_to_show(comparisons[i], i);
    has_charts |= !charts.outcomes.empty() || !charts.causes.empty();
    body += section_of(comparisons[i], i, charts);
  }
  body += "</main>\n" + footer_of(result, has_charts);
  return html::page_of(title_of(result, comparisons), body, has_charts);
}

std::string as_html(const Document& document, std::string_view title) {
  return html::page_of(title, "<main>\n" + element("h1", title) + markup_of(document) + "</main>\n",
                       false);
}

}  // namespace shmlab
