// Why the model predicts what it does, and how far to trust it.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

constexpr size_t lines_shown = 6;
constexpr size_t fields_shown = 4;

struct Share {
  const char* key;
  const char* heading;
};
constexpr Share shares[] = {{"work", "useful work"},
                            {"transfers", "line transfers"},
                            {"spinning", "spinning"},
                            {"sleeping", "sleeping"},
                            {"waiting_for_cpu", "waiting for a CPU"}};

// A result saved by another version may lack any part.
Json part_of(const Json& point, const char* key) {
  return point.value("prediction", Json::object()).value(key, Json());
}

double share_in(const Json& point, const Share& share) {
  const Json split = part_of(point, "time_split");
  return split.is_object() ? split.value(share.key, 0.0) : 0;
}

std::string name_of_line(const Json& line) {
  return line.value("name", "?") + (line.value("false_sharing", false) ? " (false sharing)" : "");
}

void add_costs(Document& document, const Json& list, const char* heading) {
  Table table = {{{heading, Column::key}, {"transfers"}, {"failed CAS"}, {"time lost"}}};
  for (const Json& item : list) {
    if (table.rows.size() == lines_shown) break;
    table.rows.push_back(
        {{name_of_line(item), item.value("false_sharing", false) ? Tone::bad : Tone::plain},
         show_number(item.value("transfers", 0.0)),
         show_number(item.value("failed_cas", 0.0)),
         show_time(item.value("time_lost_ns", 0.0))});
  }
  document.table(std::move(table));
}

void explain_point(Document& document, const Json& point) {
  Table time = {{{"clients' time", Column::key}, {"share"}, {"", Column::bar}}};
  for (const Share& share : shares) {
    const double value = share_in(point, share);
    time.rows.push_back({share.heading, show_percent(value), show_bar(value)});
  }
  document.table(std::move(time));
  const Json lines = part_of(point, "hottest_lines");
  add_costs(document, lines, "hottest cache lines");
  if (lines.size() > lines_shown) {
    add_costs(document, part_of(point, "hottest_structures"), "all lines of");
  }
  for (const Json& line : lines) {
    if (!line.value("false_sharing", false)) continue;
    auto fields = line.value("fields", std::vector<std::string>{});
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
    for (const Share& share : shares) {
      cells->emplace_back(fmt::format("{:.0f}%", 100 * share_in(*row->point, share)));
    }
    const Json lines = part_of(*row->point, "hottest_lines");
    (cells++)->emplace_back(lines.empty() ? "-" : name_of_line(lines.front()));
  }
  document.table(std::move(table));
}

}  // namespace

std::vector<std::pair<double, std::string>> time_split_of(const Json& point) {
  std::vector<std::pair<double, std::string>> split;
  for (const Share& share : shares) split.emplace_back(share_in(point, share), share.heading);
  return split;
}

void add_prediction(Document& document, const Comparison& comparison) {
  if (!comparison.is_on("model") || !comparison.first().contains("prediction")) return;
  const std::vector<const Row*> rows = comparison.rows();
  rows.size() == 1 ? explain_point(document, comparison.first())
                   : explain_points(document, comparison);
  std::vector<std::string> sentences;
  for (const Row* row : rows) {
    const std::string sentence =
        fmt::format("The machine {} is {}.", text_of(part_of(*row->point, "machine")),
                    text_of(part_of(*row->point, "accuracy")));
    if (std::ranges::count(sentences, sentence) == 0) sentences.push_back(sentence);
  }
  document.paragraph(join(sentences, " "));
}

}  // namespace shmlab
