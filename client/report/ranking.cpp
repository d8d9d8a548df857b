// The table of a comparison, and its verdicts in words.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "client/experiment/statistics.hpp"
#include "client/experiment/verdicts.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using CellMaker = std::function<Cell(const Row&, const Group&)>;

// A column that would hold nothing is left out.
void add_column(Table& table, const Comparison& comparison, const Column& column,
                const CellMaker& make) {
  std::vector<Cell> cells;
  for (const Group& group : comparison.groups) {
    for (const Row& row : group) cells.push_back(make(row, group));
  }
  const auto blank = [](const Cell& cell) { return cell.text.empty() || cell.text == "-"; };
  if (std::ranges::all_of(cells, blank)) return;
  table.columns.push_back(column);
  for (size_t i = 0; i < cells.size(); ++i) table.rows[i].push_back(std::move(cells[i]));
}

CellMaker cells_of(const Metric& metric) {
  return [metric](const Row& row, const Group& /*group*/) -> Cell {
    const std::optional<double> value = metric.of(*row.point);
    return value && !has_failed(*row.point) ? metric.show(*value) : "-";
  };
}

std::vector<Metric> telling_metrics(const Comparison& comparison) {
  static const std::map<std::string, std::vector<std::string>> by_workload = {
      {"buffers", {"hit-ratio", "p99"}},
      {"pgbench", {"hit-ratio", "p99"}},
      {"gather", {"wakeups/s", "delay_ns_p99"}},
      {"notify", {"cpu/s", "wakeups/sent", "delay_ns_p99"}},
      {"hints", {"hints_skipped/op", "flush_wait_ns_mean", "flush_wait_ns_max"}}};
  const auto own = by_workload.find(comparison.first().at("workload"));
  const std::vector<std::string> names = comparison.experiment->value(
      "columns",
      own != by_workload.end() ? own->second : std::vector<std::string>{"p99", "fairness"});
  return {names.begin(), names.end()};
}

Cell margin_cell(const Row& row, const Group& /*group*/) {
  const Json& rate = row.point->at("throughput");
  const std::string mark = row.point->at("warnings").empty() ? "" : "*";
  if (rate.value("low", Json()).is_null() || rate.at("median") == 0 || has_failed(*row.point)) {
    return mark;
  }
  const double middle = rate.at("median");
  const double reach =
      std::max(middle - rate.at("low").get<double>(), rate.at("high").get<double>() - middle);
  return {fmt::format("{}{:.0f}%", mark, std::ceil(100 * reach / middle)), Tone::faint};
}

// One native trial gives no interval, so even a large ratio has the verdict "same".
bool lacks_evidence(const Json& verdict) {
  const Json& ratio = verdict.at("ratio");
  return verdict.at("verdict") == "same" && verdict.at("low").is_null() && !ratio.is_null() &&
         clear_sign({ratio, ratio.get<double>(), ratio.get<double>()}) != 0;
}

Cell judged_cell(const Json& verdict) {
  const std::string word = verdict.at("verdict");
  if (lacks_evidence(verdict)) return show_ratio(verdict.at("ratio")) + " unjudged";
  const Json& ratio = verdict.at("ratio");
  const bool by_speed = verdict.at("metric") == "throughput";
  const std::string said = by_speed || word == "same" ? word
                           : word == "faster"         ? "better"
                                                      : "worse";
  const Tone tone = word == "same" ? Tone::plain : word == "faster" ? Tone::good : Tone::bad;
  return {(ratio.is_null() ? "" : show_ratio(ratio) + " ") + said, tone};
}

const Row* baseline_of(const Group& group) {
  const auto judged =
      std::ranges::find_if(group, [](const Row& row) { return row.verdict != nullptr; });
  if (judged == group.end()) return nullptr;
  return &*std::ranges::find(group, judged->verdict->at("baseline").get<size_t>(), &Row::index);
}

Cell verdict_cell(const Row& row, const Group& group) {
  if (has_failed(*row.point)) return {"FAILED", Tone::bad};
  if (row.verdict != nullptr) return judged_cell(*row.verdict);
  return {&row == baseline_of(group) ? "baseline" : "", Tone::faint};
}

double merit_of(const Row& row) {
  if (row.verdict == nullptr) return 1;
  if (!row.verdict->at("ratio").is_null()) return row.verdict->at("ratio");
  const Json& word = row.verdict->at("verdict");
  return word == "faster" ? HUGE_VAL : word == "slower" ? 0 : 1;
}

// The baseline and the judged points, best first.
std::vector<const Row*> ranked(const Group& group) {
  const Row* baseline = baseline_of(group);
  std::vector<const Row*> rows;
  for (const Row& row : group) {
    if (row.verdict != nullptr || &row == baseline) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater{}, [](const Row* row) { return merit_of(*row); });
  return rows;
}

void add_judgement(Table& table, const Comparison& comparison, const Metric& metric) {
  std::map<const Row*, size_t> places;
  for (const Group& group : comparison.groups) {
    size_t place = 0;
    size_t shared_place = 0;  // Of the baseline and all that cannot be told from it.
    for (const Row* row : ranked(group)) {
      const bool tied = row->verdict == nullptr ||
                        (row->verdict->at("verdict") == "same" && !lacks_evidence(*row->verdict));
      ++place;
      if (tied && shared_place == 0) shared_place = place;
      places[row] = tied ? shared_place : place;
    }
  }
  double largest = 0;
  const auto value = [&](const Row& row) {
    return has_failed(*row.point) ? 0 : metric.of(*row.point).value_or(0);
  };
  for (const Row* row : comparison.rows()) largest = std::max(largest, value(*row));
  add_column(table, comparison, {"", Column::bar},
             [&](const Row& row, const Group&) { return show_bar(value(row) / largest); });
  add_column(table, comparison, {"verdict", Column::text}, verdict_cell);
  add_column(table, comparison, {"rank"}, [&](const Row& row, const Group&) {
    return places.contains(&row) ? std::to_string(places[&row]) : "";
  });
}

void add_contention(Table& table, const Comparison& comparison) {
  add_column(table, comparison, {"most contended", Column::text}, [](const Row& row, const Group&) {
    const std::optional<Contention> most = most_contended(*row.point);
    return most ? most->lock : row.point->at("locks").empty() ? "-" : "none";
  });
  add_column(table, comparison, {"time waited"}, [](const Row& row, const Group&) {
    const std::optional<Contention> most = most_contended(*row.point);
    return most ? show_percent(most->share) : "-";
  });
}

std::string variant_of(const Row& row) {
  return row.variant.empty() ? fmt::format("point {}", row.index + 1) : row.variant;
}

std::string judged_words(const Row& row, const Metric& metric) {
  const Json& verdict = *row.verdict;
  const Json& ratio = verdict.at("ratio");
  if (verdict.at("verdict") == "same") {
    const bool unknown = verdict.at("low").is_null() && row.point->at("trials").size() < 2 &&
                         row.point->at("engine") == "native";
    return unknown ? "cannot be judged from one trial" : "shows no clear difference";
  }
  const bool better = verdict.at("verdict") == "faster";
  if (metric.name() == "throughput") {
    return fmt::format("is {}{}", better ? "faster" : "slower",
                       ratio.is_null() ? "" : " (" + show_ratio(ratio) + ")");
  }
  const double times = ratio.is_null() ? 0 : std::max(ratio.get<double>(), 1 / ratio.get<double>());
  return fmt::format("has {}{} {}", times == 0 ? "" : show_ratio(times) + " ",
                     better == metric.more_is_better() ? "more" : "less", metric.heading());
}

// A point that was offered more work than it did has not bought its low cost fairly.
bool fell_behind(const Json& point) {
  const Json& settings = point.at("settings");
  const std::optional<double> achieved = Metric("throughput").of(point);
  if (!settings.contains("rate") || !achieved) return false;
  const double offered = settings.at("rate").get<double>() * seconds_of(point);
  return *achieved * seconds_of(point) < 0.95 * offered - 3 * std::sqrt(offered);
}

std::string contention_words(const Group& group) {
  constexpr double worth_saying = 0.001;
  std::map<std::string, std::vector<std::string>> by_lock;
  for (const Row& row : group) {
    const std::optional<Contention> most = most_contended(*row.point);
    if (most && most->share >= worth_saying) by_lock[most->lock].push_back(variant_of(row));
  }
  std::vector<std::string> phrases;
  for (const auto& [lock, variants] : by_lock) {
    phrases.push_back(variants.size() == group.size() ? lock : lock + " for " + join(variants));
  }
  return phrases.empty() ? "" : " The most contended lock is " + join(phrases, "; ") + ".";
}

std::string extremes_in_words(const Comparison& comparison) {
  const Metric metric = ranking_metric(*comparison.result, comparison.first());
  std::vector<const Row*> rows = comparison.rows();
  std::erase_if(rows,
                [&](const Row* row) { return has_failed(*row->point) || !metric.of(*row->point); });
  if (rows.size() < 2) return "";
  const auto value = [&](const Row* row) { return metric.of(*row->point).value_or(0); };
  const auto [least, most] = std::ranges::minmax(rows, {}, value);
  return fmt::format("The {}{} ranges from {} ({}) to {} ({}).",
                     comparison.is_on("model") ? "predicted " : "", metric.heading(),
                     metric.show(value(least)), least->name(), metric.show(value(most)),
                     most->name());
}

std::string tally_in_words(const Comparison& comparison) {
  std::map<std::string, size_t> counts;
  for (const Row* row : comparison.rows()) {
    ++counts[row->verdict != nullptr ? row->verdict->at("verdict") : ""];
  }
  return fmt::format(
      "Over all {}points against their baselines: {} better, {} worse, {} with no clear "
      "difference.",
      comparison.is_on("model") ? "predicted " : "", counts["faster"], counts["slower"],
      counts["same"]);
}

// Of many alternatives it names only the best correct one, and any that failed or fell behind.
std::string brief_verdict(const Comparison& comparison, const Group& group) {
  constexpr size_t spelt_out_max = 3;
  std::vector<const Row*> rivals = ranked(group);
  std::erase_if(rivals, [](const Row* row) {
    return row->verdict == nullptr || row->point->contains("wrong") ||
           row->point->contains("wrong_strategies");
  });
  const bool shorten = group.size() > spelt_out_max && rivals.size() > 1;
  const Row* baseline = baseline_of(group);
  Group named;
  for (const Row& row : group) {
    if (!shorten || &row == baseline || &row == rivals.front() || has_failed(*row.point) ||
        fell_behind(*row.point)) {
      named.push_back(row);
    }
  }
  std::string words = verdict_in_words(comparison, named);
  if (shorten) {
    words += fmt::format(" Of {} correct alternatives, {} has the best ratio.", rivals.size(),
                         variant_of(*rivals.front()));
  }
  // A verdict on some points must not pass for that on all.
  if (shorten || comparison.groups.size() > 1) words += " " + tally_in_words(comparison);
  return words;
}

std::string lone_point_in_words(const Comparison& comparison) {
  return fmt::format("The {}throughput is {} {}s a second.{}",
                     comparison.is_on("model") ? "predicted " : "",
                     show_number(Metric("throughput").of(comparison.first()).value_or(0)),
                     operation_of(comparison), contention_words(comparison.groups.front()));
}

}  // namespace

void add_ranking(Document& document, const Comparison& comparison) {
  if (comparison.rows().size() < 2 || comparison.is_on("checker")) return;
  const Metric metric = ranking_metric(*comparison.result, comparison.first());
  const std::string predicted = comparison.is_on("model") ? "predicted " : "";
  Table table = comparison.keyed_table();
  add_column(table, comparison, {predicted + "ops/s"}, cells_of(Metric("throughput")));
  add_column(table, comparison, {"+/-"}, margin_cell);
  if (metric.name() != "throughput") {
    add_column(table, comparison, {predicted + metric.heading()}, cells_of(metric));
  }
  add_judgement(table, comparison, metric);
  const size_t first_detail = table.columns.size();
  for (const Metric& each : telling_metrics(comparison)) {
    if (each.heading() == metric.heading()) continue;
    add_column(table, comparison, {each.heading()}, cells_of(each));
  }
  add_contention(table, comparison);
  if (first_detail < table.columns.size()) table.columns[first_detail].starts_part = true;
  document.table(std::move(table));
  const auto warned = [](const Row* row) { return !row->point->at("warnings").empty(); };
  if (std::ranges::any_of(comparison.rows(), warned)) {
    document.paragraph("* This point has a warning.", Tone::faint);
  }
}

void add_changes(Document& document, const Comparison& comparison) {
  const auto changed = [](const Row* row) { return row->point->contains("change"); };
  if (std::ranges::none_of(comparison.rows(), changed)) return;
  const Metric metric = ranking_metric(*comparison.result, comparison.first());
  Table table = comparison.keyed_table();
  add_column(table, comparison, {metric.heading() + " before"}, [&](const Row& row, const Group&) {
    return changed(&row) ? metric.show(row.point->at("change").at("before")) : "-";
  });
  add_column(table, comparison, {"now"}, cells_of(metric));
  add_column(table, comparison, {"change", Column::text}, [&](const Row& row, const Group&) {
    return changed(&row) ? judged_cell(row.point->at("change")) : Cell("not compared");
  });
  document.table(std::move(table));
}

std::string verdict_in_words(const Comparison& comparison, const Group& group) {
  const Metric metric = ranking_metric(*comparison.result, comparison.first());
  const Row* baseline = baseline_of(group);
  std::vector<std::string> phrases;
  for (const Row* row : ranked(group)) {
    if (row != baseline) phrases.push_back(variant_of(*row) + " " + judged_words(*row, metric));
  }
  for (const Row& row : group) {
    if (has_failed(*row.point)) {
      phrases.push_back(variant_of(row) + " failed");
    } else if (fell_behind(*row.point)) {
      phrases.push_back(variant_of(row) + " did not keep up with the rate");
    }
  }
  if (phrases.empty()) return "";
  std::vector<std::string> setting;
  if (comparison.is_on("model")) setting.emplace_back("predicted");
  if (!group.front().conditions.empty()) setting.push_back("at " + group.front().conditions);
  if (baseline != nullptr) setting.push_back("against " + variant_of(*baseline));
  const std::string opening = setting.empty() ? "" : capitalised(join(setting)) + ": ";
  return opening + join(phrases, "; ") + "." + contention_words(group);
}

void add_verdict_words(Document& document, const Comparison& comparison) {
  constexpr size_t spelt_out_max = 30;
  const std::vector<const Row*> rows = comparison.rows();
  if (rows.size() < 2 || comparison.is_on("checker")) return;
  if (comparison.groups.size() == rows.size()) {
    return document.paragraph(extremes_in_words(comparison));
  }
  if (comparison.groups.size() <= spelt_out_max) {
    for (const Group& group : comparison.groups) {
      document.paragraph(verdict_in_words(comparison, group));
    }
    return;
  }
  document.paragraph(tally_in_words(comparison));
}

std::string headline_of(const Comparison& comparison) {
  const std::vector<const Row*> rows = comparison.rows();
  const auto failures =
      std::ranges::count_if(rows, [](const Row* row) { return has_failed(*row->point); });
  if (comparison.is_on("checker")) {
    const std::string where =
        rows.size() == 1 ? ""
        : failures == 0  ? fmt::format(" in {} configurations", rows.size())
                         : fmt::format(" in {} of {} configurations", failures, rows.size());
    return fmt::format("The checker found {} violation{}.", failures == 0 ? "no" : "a", where);
  }
  if (rows.size() == 1 && failures == 0) return lone_point_in_words(comparison);
  const Group* busiest = &comparison.groups.front();
  const auto load = [](const Group& group) {
    return std::pair(group.size() > 1, group.front().point->at("settings").value("clients", 0));
  };
  for (const Group& group : comparison.groups) {
    if (load(group) > load(*busiest)) busiest = &group;
  }
  const std::string words =
      busiest->size() > 1 ? brief_verdict(comparison, *busiest) : extremes_in_words(comparison);
  return words.empty() ? fmt::format("{} of {} points failed.", failures, rows.size()) : words;
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

}  // namespace shmlab
