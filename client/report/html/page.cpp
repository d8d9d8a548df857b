#include "client/report/html/page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "client/report/charts/charts.hpp"
#include "client/report/figures.hpp"
#include "client/report/html/assets.hpp"
#include "client/report/html/chart_spec.hpp"
#include "client/report/html/markup.hpp"
#include "client/report/published.hpp"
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

std::string verdict_of(const Grid& grid, const std::string& link) {
  const auto [origin, words] = answer_of(grid);
  const char* const badge = grid.comparison.is_on(Engine::model) ? "badge predicted" : "badge";
  return "<p class=\"verdict\">" + link + element("span", origin, badge) +
         escaped(printable(words)) + "</p>\n";
}

std::string figures_of(const std::vector<Chart>& charts) {
  if (charts.empty()) return "";
  std::string text = "<div class=\"charts\">\n";
  for (const Chart& chart : charts) {
    text += fmt::format(
        "<figure><canvas tabindex=\"0\" role=\"img\" aria-label=\"{}. The arrow keys read out its "
        "figures.\" "
        "data-chart=\"{}\"></canvas></figure>\n",
        escaped(printable(chart.title)), escaped(spec_of(chart)));
  }
  return text + "</div>\n";
}

std::string folded(const std::string& summary, const std::string& contents, bool is_open = false) {
  if (contents.empty()) return "";
  return (is_open ? "<details open>" : "<details>") + element("summary", summary) + contents +
         "</details>\n";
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
  std::string text;
  for (const Row* row : rows) {
    const Comparison alone = {comparison.result,
                              &no_experiment,
                              comparison.ranked_by,
                              {},
                              {{Row{row->index, row->point}}}};
    Document document;
    add_evidence(document, Grid(alone), Depth::details);
    text += folded(row->name(), markup_of(document));
  }
  return folded(summary, text);
}

// Only our own predictions are marked as such, so other people's measurements stand apart.
std::string ours(const Comparison& comparison, const std::string& markup) {
  return comparison.is_on(Engine::model) ? "<div class=\"predicted\">\n" + markup + "</div>\n"
                                         : markup;
}

std::string published_part(const Grid& grid, const Charts& charts) {
  if (grid.comparison.experiment->published.empty() || grid.comparison.is_on(Engine::checker))
    return "";
  Document table;
  add_published_table(table, grid);
  return "<div class=\"published\">" + element("h3", "What others measured") +
         figures_of(charts.published) + markup_of(table) + "</div>\n";
}

std::string section_of(const Grid& grid, size_t index, bool is_alone, const Charts& charts,
                       Depth depth) {
  const Comparison& comparison = grid.comparison;
  Document evidence;
  add_evidence(evidence, grid, depth);
  if (!is_alone) evidence.paragraph(join(trust_in(grid, true), " "), Tone::faint);
  Document details;
  add_details(details, grid);
  std::string text = fmt::format("<section id=\"part{}\">\n", index + 1) +
                     element("h2", comparison.experiment->title);
  if (!is_alone) text += verdict_of(grid, "");
  if (!comparison.is_on(Engine::checker)) text += element("p", comparison.experiment->note);
  text += ours(comparison, figures_of(charts.main) + markup_of(evidence)) +
          published_part(grid, charts);
  if (!charts.causes.empty()) text += element("h3", "Why");
  text += ours(comparison,
               figures_of(charts.causes) +
                   folded("Every point's figures", markup_of(details), depth == Depth::details) +
                   points_in_depth(comparison));
  return text + "</section>\n";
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

// Every answer, and whatever should make a reader doubt one.
std::string header_of(const Result& result, const std::vector<Comparison>& comparisons) {
  const ScenarioInfo scenario = result.scenario.value_or(ScenarioInfo{});
  std::string answers;
  Sentences trust;
  for (size_t index = 0; index < std::min(comparisons.size(), charted_comparisons_max); ++index) {
    const Grid grid(comparisons[index]);
    const std::string& title = grid.comparison.experiment->title;
    answers += verdict_of(grid, comparisons.size() == 1
                                    ? ""
                                    : fmt::format("<a href=\"#part{}\">{}</a> ", index + 1,
                                                  title.empty() ? fmt::format("Part {}", index + 1)
                                                                : escaped(printable(title))));
    if (comparisons.size() > 1 && !grid.comparison.is_on(Engine::model)) continue;
    for (const std::string& sentence : trust_in(grid, false)) {
      if (std::ranges::count(trust, sentence) == 0) trust.push_back(sentence);
    }
  }
  Document doubts;
  const auto failures = std::ranges::count_if(
      result.points, [](const Point& point) { return point.failed() && !point.wrong; });
  if (failures > 0) {
    doubts.paragraph(fmt::format("FAILED: {} of {} points.", failures, result.points.size()),
                     Tone::bad);
  }
  const auto warned = std::ranges::count_if(
      result.points, [](const Point& point) { return !point.warnings.empty(); });
  if (warned > 0)
    doubts.note(
        fmt::format("Warnings stand beside {} of {} points.", warned, result.points.size()));
  add_overall(doubts, result);
  // A long list of answers must not push that out of sight.
  const std::string caveat = element("p", join(trust, " "), "trust");
  return "<header>\n" + element("h1", title_of(result, comparisons)) +
         element("p", scenario.question) +
         (comparisons.size() == 1 ? answers + caveat : caveat + answers) + markup_of(doubts) +
         element("p", scenario.source, "faint") + "</header>\n";
}

std::string footer_of(const Result& result, bool has_charts) {
  Document document;
  for (const std::string& command : result.commands) document.command(command);
  document.command(result.rejudged_by);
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
        "drawn by Chart.js (copyright Chart.js Contributors, MIT licence).",
        Tone::faint);
  }
  return "<footer>\n" + element("h2", "How this was made") + markup_of(document) + "</footer>\n";
}

}  // namespace

std::string result_as_html(const Result& result, Depth depth) {
  const std::vector<Comparison> comparisons = comparisons_of(result);
  std::string body = header_of(result, comparisons) + "<main>\n";
  bool has_charts = false;
  for (size_t i = 0; i < comparisons.size(); ++i) {
    const Grid grid(comparisons[i]);
    Charts charts = i < charted_comparisons_max ? charts_of(grid) : Charts{};
    has_charts |= !charts.main.empty() || !charts.causes.empty();
    if (assets::chart_library.empty()) charts = {};
    if (i == charted_comparisons_max)
      body += element(
          "p",
          fmt::format("Only the first {} sections have charts, and their answers at the top.", i),
          "faint");
    body += section_of(grid, i, comparisons.size() == 1, charts, depth);
  }
  if (has_charts && assets::chart_library.empty()) {
    body += element("p", "The charts are left out, because this shmlab was built without Chart.js.",
                    "faint");
    has_charts = false;
  }
  body += "</main>\n" + footer_of(result, has_charts);
  return html::page_of(title_of(result, comparisons), body, has_charts);
}

std::string as_html(const Document& document, std::string_view title) {
  return html::page_of(title, "<main>\n" + element("h1", title) + markup_of(document) + "</main>\n",
                       false);
}

}  // namespace shmlab
