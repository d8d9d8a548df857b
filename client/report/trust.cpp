// How far to trust a comparison, and what it does and does not compare.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "client/report/sizing.hpp"
#include "config/base/text.hpp"
#include "config/settings/releases.hpp"

namespace shmlab {
namespace {

using ValuesByRelease = std::map<std::string, std::set<std::string>>;

ValuesByRelease values_of(const Comparison& comparison, const Setting& setting) {
  ValuesByRelease values;
  for (const Row* row : comparison.rows()) {
    const SettingValues& settings = row->point->settings;
    const auto release = settings.find(std::string(setting::postgres.name));
    const auto value = settings.find(std::string(setting.name));
    if (release != settings.end() && value != settings.end()) {
      values[release->second.text].insert(value->second.text);
    }
  }
  return values;
}

// A value that two releases have in common was chosen by a list or a step, if not by both.
bool tells_two_apart(const ValuesByRelease& values) {
  for (const auto& one : values) {
    for (const auto& other : values) {
      const auto is_shared = [&](const std::string& text) { return other.second.contains(text); };
      if (std::ranges::none_of(one.second, is_shared)) return true;
    }
  }
  return false;
}

void add_releases(Sentences& sentences, const Comparison& comparison, bool in_full) {
  constexpr size_t named_max = 6;
  const ValuesByRelease releases = values_of(comparison, setting::postgres);
  if (releases.contains("best"))
    sentences.emplace_back("\"best\" is shmlab's fastest mix, not a release.");
  if (releases.size() < 2) return;
  std::vector<std::string> names;
  for (const auto& [setting, value] : release_settings(choices_of(setting::postgres).back())) {
    if (tells_two_apart(values_of(comparison, *setting))) names.emplace_back(setting->name);
  }
  sentences.push_back(fmt::format("Releases differ in {}; nothing else that changed is modelled.",
                                  names.empty() ? "no setting here"
                                  : in_full || names.size() <= named_max
                                      ? listed(names)
                                      : counted(names.size(), "setting")));
}

void add_model(Sentences& sentences, const Comparison& comparison) {
  for (const Row* row : comparison.rows()) {
    const std::optional<Explanation>& explanation = row->point->prediction;
    if (!explanation) continue;
    for (const std::string& sentence :
         {fmt::format("{} is {}.", explanation->machine, explanation->accuracy),
          explanation->error}) {
      if (!sentence.empty() && std::ranges::count(sentences, sentence) == 0)
        sentences.push_back(sentence);
    }
  }
}

// "7 trials of 200ms a point"
std::string effort_in_words(const Grid& grid) {
  std::set<size_t> counts;
  std::set<std::string> lengths;
  for (const GridEntry& entry : grid.entries()) {
    counts.insert(entry.point().trials.size());
    lengths.insert(entry.point().text(setting::duration));
  }
  const bool has_length = lengths.size() == 1 && !lengths.contains("-");
  return fmt::format("{}{}{} a point", counts.size() > 1 ? "At least " : "",
                     counted(*counts.begin(), "trial"),
                     has_length ? " of " + *lengths.begin() : "");
}

std::string precision_in_words(double factor) {
  if (factor <= 1) return "";
  return fmt::format("; the ratios hold to {}, with 95% confidence",
                     factor < 2 ? fmt::format("{:.0f}%", std::ceil(100 * (factor - 1)))
                                : "a factor of " + three_figures(factor));
}

void add_host(Sentences& sentences, const Grid& grid) {
  constexpr double noticeable = 0.005;
  const Comparison& comparison = grid.comparison;
  const HostInfo& host = comparison.host();
  sentences.push_back(
      fmt::format("The host is {}{}.", host.cpu.empty() ? "unknown" : host.cpu,
                  comparison.first().host ? " (" + (host.id.empty() ? "?" : host.id) + ")" : ""));
  double widest = 0;
  bool is_matched = false;
  for (const GridEntry& entry : grid.entries()) {
    if (!entry.judgement || !entry.judgement->ratio) continue;
    const double own = comparison.ranked_by.of(entry.point()).value_or(0);
    is_matched |= std::abs(entry.value() - own) > noticeable * own;
    const auto [ratio, low, high] = *entry.judgement->ratio;
    if (entry.is(Judgement::Outcome::same) || !low || !high) continue;
    widest = std::max({widest, ratio / *low, *high / ratio});
  }
  if (is_matched)
    sentences.emplace_back(
        "Unless noisy, a figure is its baseline's median times their paired ratio.");
  sentences.push_back(effort_in_words(grid) + precision_in_words(widest) + ".");
}

}  // namespace

Sentences trust_in(const Grid& grid, bool in_full) {
  const Comparison& comparison = grid.comparison;
  Sentences sentences;
  if (comparison.is_on(Engine::checker) || sizes_a_pool(comparison)) return sentences;
  comparison.is_on(Engine::model) ? add_model(sentences, comparison) : add_host(sentences, grid);
  add_releases(sentences, comparison, in_full);
  return sentences;
}

}  // namespace shmlab
