// Why the model predicts what it does.
#include <fmt/format.h>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr size_t lines_shown = 6;
constexpr size_t fields_shown = 4;

struct Share {
  double Explanation::Shares::*of_time;
  const char* heading;
};

constexpr Share shares[] = {{&Explanation::Shares::work, "useful work"},
                            {&Explanation::Shares::transfers, "line transfers"},
                            {&Explanation::Shares::spinning, "spinning"},
                            {&Explanation::Shares::sleeping, "sleeping"},
                            {&Explanation::Shares::waiting_for_cpu, "waiting for a CPU"}};

// A point that could not run has none.
const Explanation& explanation_of(const Point& point) {
  static const Explanation none = {};
  return point.prediction ? *point.prediction : none;
}

Cell cell_of(const Explanation::Structure& structure) { return structure.name; }

Cell cell_of(const Explanation::Line& line) {
  if (!line.code.empty()) return fmt::format("{}, in {}", name_of(line), line.code);
  return line.false_sharing ? Cell(name_of(line) + " (false sharing)", Tone::bad) : name_of(line);
}

template <typename Cost>
void add_costs(Document& document, const std::vector<Cost>& costs, const char* heading) {
  Table table = {{{heading, Column::key}, {"transfers"}, {"failed CAS"}, {"time lost"}}};
  for (const Cost& cost : std::span(costs).first(std::min(costs.size(), lines_shown))) {
    table.rows.push_back({cell_of(cost), show_number(cost.transfers), show_number(cost.failed_cas),
                          show_time(cost.time_lost_ns)});
  }
  document.table(std::move(table));
}

void explain_point(Document& document, const Point& point, bool with_zeros) {
  Table time = {{{"what the clients' CPUs did", Column::key}, {"share"}, {"", Column::bar}}};
  for (const auto& [share, heading] : time_split_of(point)) {
    if (with_zeros || share > 0)
      time.rows.push_back({heading, show_percent(share), show_bar(share)});
  }
  document.table(std::move(time));

  const Explanation& explanation = explanation_of(point);
  add_costs(document, explanation.hottest_lines, "hottest cache lines");
  if (explanation.hottest_lines.size() > lines_shown)
    add_costs(document, explanation.hottest_structures, "all lines of");
  for (const Explanation::Line& line : explanation.hottest_lines) {
    if (!line.false_sharing) continue;
    std::vector<std::string> fields = line.fields;
    if (fields.size() > fields_shown) {
      fields[fields_shown - 1] = fmt::format("{} more", fields.size() - fields_shown + 1);
      fields.resize(fields_shown);
    }
    document.paragraph(fmt::format(
        "False sharing: processes take one line from each other for different parts of it: {}.",
        join(fields)));
    break;
  }
}

void explain_points(Document& document, const Comparison& comparison) {
  Table table = comparison.keyed_table();
  for (const Share& share : shares) table.columns.push_back({share.heading});
  table.columns.push_back({"hottest cache line", Column::text, true});
  auto cells = table.rows.begin();
  for (const Row* row : comparison.rows()) {
    for (const auto& [share, heading] : time_split_of(*row->point)) {
      cells->emplace_back(fmt::format("{:.0f}%", 100 * share));
    }
    const std::vector<Explanation::Line>& lines = explanation_of(*row->point).hottest_lines;
    (cells++)->emplace_back(lines.empty() ? "-" : cell_of(lines.front()).text);
  }
  document.table(std::move(table));
}

}  // namespace

std::vector<std::pair<double, std::string>> time_split_of(const Point& point) {
  std::vector<std::pair<double, std::string>> split;
  for (const Share& share : shares)
    split.emplace_back(explanation_of(point).time_split.*share.of_time, share.heading);
  return split;
}

void add_prediction(Document& document, const Comparison& comparison, bool with_zeros) {
  if (!comparison.is_on(Engine::model) || !comparison.first().prediction) return;
  comparison.is_one_point() ? explain_point(document, comparison.first(), with_zeros)
                            : explain_points(document, comparison);
}

}  // namespace shmlab
