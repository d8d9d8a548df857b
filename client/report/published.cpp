#include "client/report/published.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "client/report/columns.hpp"
#include "client/report/figures.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Figure = ExperimentInfo::Figure;

bool less_is_better(const std::string& unit, const Quantity& quantity) {
  const std::set<std::string> times = {"ns", "us", "ms", "s", "min"};
  if (times.contains(unit.substr(0, unit.find_first_of(" /")))) return true;
  if (lower_case(unit).find("cpu") != std::string::npos) return true;
  const bool is_rate = unit == "tps" || unit.ends_with("/s") || unit.starts_with("x");
  return !is_rate && quantity.better() == Better::less;
}

std::string with_unit(const Scalar& figure, const std::string& unit) {
  return figure.text + (figure.number && !unit.empty() ? " " + unit : "");
}

std::string conditions_of(const Figure& figure) {
  std::vector<std::string> phrases;
  for (const auto& [name, value] : figure.where)
    phrases.push_back(phrase_for(name, value.text, false));
  return join(phrases);
}

std::string name_of(const Figure& figure) {
  return std::string(trim(figure.label + " " + at(conditions_of(figure))));
}

bool holds_in(const SettingValues& where, const SettingValues& settings) {
  return std::ranges::all_of(where, [&](const auto& wanted) {
    const auto own = settings.find(wanted.first);
    return own != settings.end() && own->second == wanted.second;
  });
}

bool shows(const GridEntry& entry, const Figure& figure) {
  return entry.point().label == figure.label && entry.point().published == figure.value;
}

// Theirs is written as ours is, so that the two can be read against each other.
std::string shown(const Comparison& comparison, double ratio) {
  const auto outcome = ratio >= 1 ? Judgement::Outcome::faster : Judgement::Outcome::slower;
  return clear_ratio({.ratio = Estimate{ratio}, .verdict = outcome}, comparison.ranked_by);
}

std::string opening_of(const ExperimentInfo& experiment) {
  return "Published" +
         (experiment.published_on.empty() ? "" : " (" + experiment.published_on + ")");
}

}  // namespace

std::string PublishedGain::conditions() const { return conditions_of(*figure); }

std::vector<PublishedGain> published_gains(const Comparison& comparison) {
  const ExperimentInfo& experiment = *comparison.experiment;
  const bool inverse = less_is_better(experiment.published_unit, comparison.ranked_by);
  const auto number = [](const Figure& figure) { return figure.value.number.value_or(0); };
  std::vector<PublishedGain> gains;
  for (const Figure& figure : experiment.published) {
    if (number(figure) <= 0) continue;
    const Figure& first = *std::ranges::find_if(experiment.published, [&](const Figure& each) {
      return number(each) > 0 && holds_in(each.where, figure.where);
    });
    const double ratio = number(figure) / number(first);
    if (first.label != figure.label)
      gains.push_back({&figure, &first, inverse ? 1 / ratio : ratio});
  }
  return gains;
}

std::optional<Judgement> our_gain(const Grid& grid, const PublishedGain& gain) {
  for (const GridEntry& entry : grid.entries()) {
    if (!shows(entry, *gain.figure)) continue;
    for (const GridEntry* rival : grid.levels[entry.level].entries) {
      if (shows(*rival, *gain.baseline))
        return rival == entry.against ? entry.judgement : grid.judge(entry, *rival);
    }
  }
  return {};
}

std::string published_gain_in_words(const Grid& grid, const Strip& alternative) {
  std::vector<double> ratios;
  for (const PublishedGain& gain : published_gains(grid.comparison)) {
    if (gain.figure->label == alternative.entries.front()->point().label &&
        gain.baseline->label == grid.reference().entries.front()->point().label) {
      ratios.push_back(gain.ratio);
    }
  }
  if (ratios.empty()) return "";
  const auto [least, most] = std::ranges::minmax(ratios);
  return fmt::format(" (published: {}{})",
                     least < most ? shown(grid.comparison, least) + " to " : "",
                     shown(grid.comparison, most));
}

void add_published_words(Document& document, const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  const std::vector<PublishedGain> gains = published_gains(comparison);
  const ExperimentInfo& experiment = *comparison.experiment;
  std::vector<std::string> findings;
  std::string last_label;
  for (const Figure& figure : experiment.published) {
    const auto gain = std::ranges::find(gains, &figure, &PublishedGain::figure);
    if (gain == gains.end() && std::ranges::count(gains, &figure, &PublishedGain::baseline) != 0)
      continue;
    std::string words = "\"" + with_unit(figure.value, experiment.published_unit) + "\"";
    if (gain != gains.end()) {
      const bool is_usual =
          gain->baseline->label == grid.reference().entries.front()->point().label;
      words =
          shown(comparison, gain->ratio) + (is_usual ? "" : " against " + gain->baseline->label);
    }
    const bool is_new = std::exchange(last_label, figure.label) != figure.label;
    findings.emplace_back(trim(
        fmt::format("{} {} {}", is_new ? figure.label : "", words, at(conditions_of(figure)))));
  }
  if (!findings.empty())
    document.paragraph(opening_of(experiment) + ": " + join(findings, "; ") + ".");
}

void add_published_table(Document& document, const Grid& grid) {
  const Comparison& comparison = grid.comparison;
  const std::vector<PublishedGain> gains = published_gains(comparison);
  Table table = {
      {{"step", Column::key},
       {"published"},
       {"their ratio"},
       {comparison.is_on(Engine::model) ? "our prediction" : "our ratio", Column::text}}};
  table.caption = opening_of(*comparison.experiment);
  for (const Figure& figure : comparison.experiment->published) {
    const auto gain = std::ranges::find(gains, &figure, &PublishedGain::figure);
    const std::optional<Judgement> ours =
        gain != gains.end() ? our_gain(grid, *gain) : std::nullopt;
    table.rows.push_back({name_of(figure),
                          with_unit(figure.value, comparison.experiment->published_unit),
                          gain != gains.end() ? shown(comparison, gain->ratio) : "",
                          ours ? judged_cell(*ours, comparison.ranked_by) : ""});
  }
  // Findings in words have no ratio, and their points may not have been run.
  const auto ends_blank = [](const std::vector<Cell>& row) { return row.back().text.empty(); };
  while (table.columns.size() > 2 && std::ranges::all_of(table.rows, ends_blank)) {
    table.columns.pop_back();
    for (std::vector<Cell>& row : table.rows) row.pop_back();
  }
  document.table(std::move(table));
}

}  // namespace shmlab
