// Each warning once, with the points that it is about.
#include <fmt/format.h>

#include <set>

#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/base/units.hpp"

namespace shmlab {
namespace {

constexpr size_t named_max = 8;

// "from 64 clients", or "at 8 and 32 clients". Nothing for all levels.
std::string levels_in_words(const Grid& grid, const std::vector<size_t>& levels, bool with_unit) {
  if (levels.size() == grid.levels.size()) return "";
  const bool are_counts = grid.level_headings.size() == 1 && grid.sweeps_clients();
  const auto name = [&](size_t level, bool in_full) {
    return are_counts && !in_full ? grid.levels[level].keys.front() : grid.levels[level].name;
  };
  const auto clients = [](const Strip& level) {
    return level.entries.front()->point().number(setting::clients);
  };
  const bool is_tail = levels.size() > 1 && levels.front() + levels.size() == grid.levels.size();
  if (are_counts && is_tail && std::ranges::is_sorted(grid.levels, {}, clients))
    return "from " + name(levels.front(), with_unit);
  if (levels.size() > named_max) return fmt::format("at the {} points marked", levels.size());
  std::vector<std::string> names;
  for (const size_t level : levels)
    names.push_back(name(level, with_unit && level == levels.back()));
  return at(listed(names));
}

// Warnings that differ only in their numbers are of one kind.
std::string kind_of(const Point& point, std::string text) {
  if (point.unsettled && text == point.unjudged) return "unsettled";
  std::erase_if(text, [](unsigned char each) { return std::isdigit(each) != 0 || each == '.'; });
  return text;
}

struct Warning {
  std::string kind;
  std::set<std::string> texts;
  std::string first_text;
  GridEntries entries;
};

std::string text_of(const Warning& warning) {
  if (warning.kind != "unsettled")
    return warning.first_text + (warning.texts.size() > 1 ? " (for the first of them)" : "");
  Nanoseconds needed = 0;
  for (const GridEntry* entry : warning.entries) {
    try {
      needed = std::max(needed, parse_time(entry->point().unsettled.value().duration_needed));
    } catch (const UserError&) {  // In a file that was edited.
      return warning.first_text;
    }
  }
  return "not settled, so no verdict; give --duration " + spell_time(needed);
}

}  // namespace

std::string points_in_words(const Grid& grid, const GridEntries& entries) {
  if (entries.size() == grid.entries().size()) return "";
  std::map<size_t, std::set<size_t>> levels_by_alternative;
  for (const GridEntry* entry : entries)
    levels_by_alternative[entry->alternative].insert(entry->level);
  std::map<std::vector<size_t>, std::vector<std::string>> names_by_levels;
  for (const auto& [alternative, levels] : levels_by_alternative)
    names_by_levels[{levels.begin(), levels.end()}].push_back(
        grid.alternatives[alternative].in_sentence());
  if (names_by_levels.size() > named_max)
    return fmt::format("the {} points marked", entries.size());
  std::vector<std::string> phrases;
  bool with_unit = true;
  for (const auto& [levels, names] : names_by_levels) {
    const std::string who = names.size() > 1 && names.size() == grid.alternatives.size() ? "all"
                            : names.size() > named_max ? fmt::format("the {} marked", names.size())
                                                       : listed(names);
    const std::string where = levels_in_words(grid, levels, with_unit);
    with_unit &= where.empty();
    phrases.emplace_back(trim(who + " " + where));
  }
  return join(phrases, "; ");
}

std::vector<std::string> warnings_of(const Grid& grid, bool exactly) {
  constexpr size_t shown_max = 12;
  std::vector<Warning> warnings;
  std::map<std::string, size_t> places;
  for (const GridEntry& entry : grid.entries()) {
    for (const std::string& text : entry.point().warnings) {
      const std::string kind =
          exactly || grid.entries().size() == 1 ? text : kind_of(entry.point(), text);
      const auto [place, is_new] = places.try_emplace(kind, warnings.size());
      if (is_new) warnings.push_back({kind, {}, text, {}});
      Warning& warning = warnings[place->second];
      warning.texts.insert(text);
      if (warning.entries.empty() || warning.entries.back() != &entry)
        warning.entries.push_back(&entry);
    }
  }
  std::vector<std::string> lines;
  for (const Warning& warning : warnings) {
    if (lines.size() == shown_max) {
      lines.push_back(counted(warnings.size() - shown_max, "other warning") + ", in JSON and CSV");
      break;
    }
    const std::string where = points_in_words(grid, warning.entries);
    lines.push_back((where.empty() ? "" : where + ": ") + text_of(warning));
  }
  return lines;
}

std::vector<std::string> warnings_in(const Result& result) {
  std::vector<std::string> lines = result.warnings;
  const auto is_warned = [](const Point& point) { return !point.warnings.empty(); };
  if (std::ranges::none_of(result.points, is_warned)) return lines;
  for (const Comparison& comparison : comparisons_of(result)) {
    const std::string& title = comparison.experiment->title;
    for (const std::string& line : warnings_of(Grid(comparison), false))
      lines.push_back(title.empty() ? line : fmt::format("in \"{}\", {}", title, line));
  }
  return lines;
}

}  // namespace shmlab
