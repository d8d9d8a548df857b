#include "client/report/html/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "client/experiment/saved.hpp"
#include "client/experiment/verdicts.hpp"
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
  if (comparison.is_on("model")) return element("span", "Predicted", "badge predicted");
  return element("span", comparison.is_on("checker") ? "Checked" : "Measured", "badge");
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
        escaped(printable(chart.title)),
        escaped(to_line(spec_of(chart, comparison.is_on("model")))));
  }
  return text + "</div>\n";
}

// What `shmlab run` would have shown for each.
std::string points_in_depth(const Comparison& comparison) {
  std::vector<const Row*> rows = comparison.rows();
  if (rows.size() < 2 || comparison.is_on("checker")) return "";
  std::string summary = "Each point in depth";
  if (rows.size() > points_in_depth_max) {
    summary += fmt::format(" (the first {} of {})", points_in_depth_max, rows.size());
    rows.resize(points_in_depth_max);
  }
  const Json no_experiment = Json::object();
  std::string text = "<details>" + element("summary", summary);
  for (const Row* row : rows) {
    const Comparison alone = {comparison.result, &no_experiment, {}, {{*row}}};
    Document document;
    document.paragraph(alone.shared_settings(true), Tone::faint);
    add_findings(document, alone);
    text += "<details>" + element("summary", row->name()) + markup_of(document) + "</details>\n";
  }
  return text + "</details>\n";
}

std::string section_of(const Comparison& comparison, size_t index, const Charts& charts) {
  Document setup;
  if (!comparison.is_on("checker")) setup.paragraph(comparison.experiment->value("note", ""));
  add_setup(setup, comparison);
  Document findings;
  add_findings(findings, comparison);
  std::string text = comparison.is_on("model") ? "<section class=\"predicted\">\n" : "<section>\n";
  text += element("h2", comparison.experiment->value("title", ""));
  if (index > 0) text += verdict_of(comparison);  // The first one opens the page.
  text += markup_of(setup) + figures_of(charts.outcomes, comparison) + markup_of(findings);
  text += figures_of(charts.causes, comparison) + element("p", charts.left_out, "faint");
  return text + points_in_depth(comparison) + "</section>\n";
}

std::string title_of(const Json& result, const std::vector<Comparison>& comparisons) {
  const Json scenario = result.value("scenario", Json::object());
  for (const char* key : {"title", "name"}) {
    if (std::string text = scenario.value(key, ""); !text.empty()) return text;
  }
  std::vector<std::string> workloads;
  for (const Json& point : result.at("points")) {
    const std::string name = text_of(point.at("workload"));
    if (std::ranges::count(workloads, name) == 0) workloads.push_back(name);
  }
  if (workloads.size() != 1) return "shmlab results";
  const std::string varied = join(comparisons.front().key_headings);
  return fmt::format("The {} workload{}", workloads.front(),
                     varied.empty() ? "" : ", by " + varied);
}

// Whatever should make a reader doubt the verdict stands right under it.
std::string header_of(const Json& result, const std::vector<Comparison>& comparisons) {
  const Json scenario = result.value("scenario", Json::object());
  Document doubts;
  const auto failures = std::ranges::count_if(result.at("points"), [](const Json& point) {
    return has_failed(point) && !point.contains("wrong");
  });
  if (failures > 0) {
    doubts.paragraph(fmt::format("FAILED: {} of {} points.", failures, result.at("points").size()),
                     Tone::bad);
  }
  add_conclusion(doubts, result);
  return "<header>\n" + element("h1", title_of(result, comparisons)) +
         (comparisons.empty() ? "" : verdict_of(comparisons.front())) + markup_of(doubts) +
         element("p", scenario.value("question", "")) +
         element("p", scenario.value("source", ""), "faint") + "</header>\n";
}

std::string footer_of(const Json& result, bool has_charts) {
  Document document;
  for (const Json& command : commands_of(result)) document.preformatted(text_of(command));
  Table hosts = {{{"host", Column::key}}};
  const std::vector<std::pair<const char*, const char*>> fields = {{"cpu", "CPU"},
                                                                   {"cpus", "CPUs"},
                                                                   {"kernel", "kernel"},
                                                                   {"version", "shmlab version"},
                                                                   {"compiler", "compiler"}};
  for (const auto& [key, name] : fields) hosts.rows.push_back({name});
  for (const Json& host : result.value("hosts", Json::array({result.at("host")}))) {
    hosts.columns.push_back({host.value("id", "?"), Column::text});
    for (auto cells = hosts.rows.begin(); const auto& [key, name] : fields) {
      (cells++)->emplace_back(text_of(host.value(key, Json())));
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

std::string result_as_html(const Json& result) {
  const std::vector<Comparison> comparisons = comparisons_of(result);
  std::string body = header_of(result, comparisons) + "<main>\n";
  bool has_charts = false;
  for (size_t i = 0; i < comparisons.size(); ++i) {
    const Charts charts =
        i < charted_comparisons_max
            ? charts_of(comparisons[i])
            : Charts{.left_out = fmt::format("Only the first {} sections have charts.",
                                             charted_comparisons_max)};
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
