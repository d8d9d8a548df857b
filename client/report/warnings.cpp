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

// "9.4 and 9.6 at 192 and 384 clients"
std::string points_in_words(const Grid& grid, const GridEntries& entries) {
  constexpr size_t named_max = 8;
  if (entries.size() == grid.entries().size()) return "";
  std::map<size_t, std::vector<std::string>> names_by_level;
  for (const GridEntry* entry : entries)
    names_by_level[entry->level].push_back(grid.alternatives[entry->alternative].name);
  std::vector<std::pair<std::string, std::vector<size_t>>> levels_by_names;
  for (const auto& [level, names] : names_by_level) {
    const bool is_whole = names.size() == grid.levels[level].entries.size() && names.size() > 1;
    const std::string who = is_whole                   ? "all"
                            : names.size() > named_max ? counted(names.size(), "alternative")
                                                       : listed(names);
    auto found =
        std::ranges::find_if(levels_by_names, [&](const auto& each) { return each.first == who; });
    if (found == levels_by_names.end()) found = levels_by_names.insert(found, {who, {}});
    found->second.push_back(level);
    if (levels_by_names.size() > named_max || found->second.size() > named_max)
      return fmt::format("the {} points marked", entries.size());
  }
  std::vector<std::string> phrases;
  for (const auto& [who, levels] : levels_by_names) {
    std::vector<std::string> where;
    for (const size_t level : levels) {
      const bool is_bare =
          grid.level_headings.size() == 1 && grid.sweeps_clients() && level != levels.back();
      where.push_back(is_bare ? grid.levels[level].keys.front() : grid.levels[level].name);
    }
    const bool is_everywhere = levels.size() == grid.levels.size();
    phrases.emplace_back(trim(who + (is_everywhere ? "" : " " + at(listed(where)))));
  }
  return join(phrases, "; ");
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
    return warning.first_text + (warning.texts.size() > 1 ? ", or the like" : "");
  Nanoseconds needed = 0;
  for (const GridEntry* entry : warning.entries) {
    try {
      needed = std::max(needed, parse_time(entry->point().unsettled.value().duration_needed));
    } catch (const UserError&) {  // In a file that was edited.
      return warning.first_text;
    }
  }
  return "no verdict: not settled; give --duration " + spell_time(needed);
}

}  // namespace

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
    for (const std::string& line : warnings_of(Grid(comparison), true))
      lines.push_back(title.empty() ? line : fmt::format("in \"{}\", {}", title, line));
  }
  return lines;
}

}  // namespace shmlab
