#include "client/report/grid.hpp"

#include <fmt/format.h>

#include "client/experiment/verdicts.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

double clients_of(const GridEntry* entry) {
  return entry->point().number(setting::clients).value_or(0);
}

Strip strip_of(const Row& row, const std::vector<size_t>& keys) {
  Strip strip;
  std::vector<std::string> phrases;
  for (const size_t key : keys) {
    strip.keys.push_back(row.keys[key]);
    if (!row.phrases[key].empty()) phrases.push_back(row.phrases[key]);
  }
  strip.name = join(phrases);
  return strip;
}

using Places = std::map<std::vector<std::string>, size_t>;

size_t place_of(Strip strip, std::vector<Strip>& strips, Places& places) {
  const auto [place, is_new] = places.try_emplace(strip.keys, strips.size());
  if (is_new) strips.push_back(std::move(strip));
  return place->second;
}

}  // namespace

std::string Strip::in_sentence() const {
  const bool is_list = name.find(',') != name.npos || name.find(" and ") != name.npos;
  return is_list ? '"' + name + '"' : name;
}

Grid::Grid(const Comparison& compared) : comparison(compared) {
  const bool has_rivals = comparison.groups.size() < comparison.rows().size();
  const bool has_clients = comparison.differs_in(setting::clients.name);
  std::vector<size_t> level_keys;
  std::vector<size_t> other_keys;
  for (size_t key = 0; key < comparison.key_headings.size(); ++key) {
    const std::string& heading = comparison.key_headings[key];
    const bool is_level = has_rivals    ? key < comparison.condition_count
                          : has_clients ? heading == setting::clients.name
                                        : key == 0 && comparison.condition_count > 1;
    (is_level ? level_keys : other_keys).push_back(key);
    (is_level ? level_headings : alternative_headings).push_back(heading);
  }
  lay_out(level_keys, other_keys);
  if (has_rivals) {
    for (GridEntry& entry : entries_) {
      if (entry.row->verdict == nullptr) continue;
      entry.judgement = *entry.row->verdict;
      entry.against = &entries_[places_.at(entry.row->verdict->baseline)];
    }
  } else if (!comparison.differs_in(Comparison::workload_key)) {
    for (const Strip& strip : alternatives.size() > 1 ? levels : alternatives)
      judge_against_first(strip.entries);
  }
  match_figures_to_ratios();
}

void Grid::lay_out(const std::vector<size_t>& level_keys, const std::vector<size_t>& other_keys) {
  const std::vector<const Row*> rows = comparison.rows();
  entries_.reserve(rows.size());
  Places level_places;
  Places alternative_places;
  std::map<std::pair<size_t, std::vector<std::string>>, size_t> seen;
  for (const Row* row : rows) {
    places_[row->index] = entries_.size();
    GridEntry& entry = entries_.emplace_back(GridEntry{row});
    entry.level = place_of(strip_of(*row, level_keys), levels, level_places);
    Strip alternative = strip_of(*row, other_keys);
    // One value may be listed twice, to see the noise.
    if (const size_t count = ++seen[{entry.level, alternative.keys}]; count > 1) {
      const std::string run = fmt::format("run {}", count);
      alternative.name += alternative.name.empty() ? run : " (" + run + ")";
      if (alternative.keys.empty())
        alternative.keys.push_back(run);
      else
        alternative.keys.back() += " (" + run + ")";
    }
    entry.alternative = place_of(std::move(alternative), alternatives, alternative_places);
    if (!row->point->failed()) entry.figure = comparison.ranked_by.estimate(*row->point);
    levels[entry.level].entries.push_back(&entry);
    alternatives[entry.alternative].entries.push_back(&entry);
  }
  for (Strip& alternative : alternatives) {
    if (!alternative.name.empty() || alternatives.size() == 1) continue;
    alternative.name = alternative.keys.empty() ? "run 1" : "the default";
    if (alternative.keys.empty()) alternative.keys.push_back(alternative.name);
  }
}

void Grid::judge_against_first(const GridEntries& entries) {
  const GridEntry* first = nullptr;
  for (const GridEntry* each : entries) {
    GridEntry& entry = entries_[places_.at(each->row->index)];
    if (first != nullptr) entry.judgement = judge(entry, *first);
    if (entry.judgement) entry.against = first;
    if (first == nullptr && entry.is_judgeable()) first = &entry;
  }
}

// Drift cancels in a paired ratio, and not in the ratio of two medians. Shown together, they would
// seem to contradict each other.
void Grid::match_figures_to_ratios() {
  if (!comparison.is_on(Engine::native)) return;
  for (GridEntry& entry : entries_) {
    if (!entry.judgement || !entry.judgement->ratio || !entry.figure || entry.value() <= 0)
      continue;
    const bool is_shown =
        entry.judgement->reason != Judgement::Reason::too_noisy && entry.judgement->ratio->low;
    if (!is_shown || entry.judgement->metric != comparison.ranked_by.name()) continue;
    const double ratio = entry.judgement->ratio->value;
    const double matched = entry.against->value() *
                           (comparison.ranked_by.better() == Better::less ? 1 / ratio : ratio);
    const double factor = matched / entry.value();
    Estimate& figure = *entry.figure;
    figure.value = matched;
    if (figure.low && figure.high) figure = {matched, *figure.low * factor, *figure.high * factor};
  }
}

std::optional<Judgement> Grid::judge(const GridEntry& entry, const GridEntry& against) const {
  const Quantity& quantity = comparison.ranked_by;
  if (!entry.is_judgeable() || !against.is_judgeable() || quantity.better() == Better::neither)
    return {};
  return shmlab::judge(quantity, entry.point(), against.point());
}

const Strip& Grid::reference() const {
  size_t first = alternatives.size();
  for (const GridEntry& entry : entries_) {
    if (entry.against != nullptr) first = std::min(first, entry.against->alternative);
  }
  return alternatives[first < alternatives.size() ? first : 0];
}

size_t Grid::busiest_level() const {
  const auto load = [&](size_t level) {
    const GridEntries& entries = levels[level].entries;
    return std::pair(entries.size() > 1, clients_of(entries.front()));
  };
  size_t busiest = 0;
  for (size_t level = 0; level < levels.size(); ++level) {
    if (load(level) >= load(busiest)) busiest = level;
  }
  return busiest;
}

size_t Grid::swept_key() const {
  const auto clients = std::ranges::find(level_headings, setting::clients.name);
  return clients != level_headings.end() ? clients - level_headings.begin()
                                         : level_headings.size() - 1;
}

bool Grid::sweeps_clients() const {
  return std::ranges::count(level_headings, setting::clients.name) != 0;
}

GridEntries Grid::curve_through(const GridEntry& entry) const {
  if (level_headings.empty()) return {&entry};
  const auto other_keys = [&](const GridEntry& each) {
    std::vector<std::string> keys = levels[each.level].keys;
    keys[swept_key()].clear();
    return keys;
  };
  GridEntries curve = alternatives[entry.alternative].entries;
  std::erase_if(curve,
                [&](const GridEntry* each) { return other_keys(*each) != other_keys(entry); });
  std::ranges::stable_sort(curve, {}, clients_of);
  return curve;
}

}  // namespace shmlab
