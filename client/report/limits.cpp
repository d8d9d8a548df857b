// One line for each alternative: where its curve bends, and what holds it back.
#include <fmt/format.h>

#include "client/report/curve.hpp"
#include "client/report/figures.hpp"
#include "client/report/sections.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

struct Limit {
  double share = 0;  // Of the clients' time, or 0 if the cause has none.
  std::string cause;
  std::string detail = {};  // For where there is room.
};

// One line is blamed only if it has lost half of that time or more.
Limit transfers_of(const Point& point, const Explanation& prediction) {
  const double all = prediction.time_split.transfers;
  if (prediction.hottest_lines.empty()) return {all, "fetching cache lines"};
  const Explanation::Line& line = prediction.hottest_lines.front();
  const double share =
      line.time_lost_ns / (point.seconds() * second * point.number(setting::clients).value_or(1));
  // A line also counts the time of fetches that its process did not wait out.
  const size_t field = line.meaning.rfind(" (");
  if (share >= all / 2) {
    return {std::min(share, all), "fetching " + name_of(line).substr(0, field),
            field == std::string::npos ? "" : line.meaning.substr(field)};
  }
  if (prediction.hottest_structures.empty()) return {all, "fetching cache lines"};
  return {all, "fetching cache lines, chiefly " + prediction.hottest_structures.front().name};
}

// The largest part of the clients' time that is not work, if it is large enough to matter.
Limit limit_of(const Comparison& comparison, const Point& point) {
  constexpr double worth_naming = 0.05;
  if (point.failed()) return {0, "failed"};
  Limit limit;
  if (const auto waits = waits_of(point); !waits.empty())
    limit = {waits.front().first, waits.front().second};
  // Waiting for a lock is often fetching its line, and is then better known by the lock's name.
  constexpr double clear_lead = 1.5;
  if (point.prediction && point.prediction->time_split.transfers > clear_lead * limit.share)
    limit = transfers_of(point, *point.prediction);
  if (point.prediction && point.prediction->time_split.waiting_for_cpu > limit.share)
    limit = {point.prediction->time_split.waiting_for_cpu, "waiting for a CPU"};
  if (point.number(setting::rate) && point.unjudged.empty())
    return {0, "the rate that it was given"};
  if (limit.share >= worth_naming) return limit;
  if (const auto most = most_contended(point); most && !point.client_time)
    return {0, "its longest wait is for " + most->lock};
  const uint64_t cpus = comparison.cpus_of(point);
  // A few more may be those of the background, which mostly sleep.
  const bool is_crowded = cpus > 0 && point.processes.value_or(0) > cpus + cpus / 2;
  return {0, is_crowded ? fmt::format("no long wait, but {} processes on {}",
                                      point.processes.value_or(0), counted(cpus, "CPU"))
                        : "no long wait"};
}

struct Line {
  std::vector<const Strip*> alternatives;
  std::string course;
  std::string cause;
  double least_share;
  double most_share;
  std::string detail;

  std::string text(size_t of_count) const {
    const auto percent = [](double share) { return fmt::format("{:.0f}", 100 * share); };
    std::string limit = cause;
    if (most_share > 0) {
      const bool is_one = percent(least_share) == percent(most_share);
      limit.insert(0, (is_one ? "" : percent(least_share) + " to ") + percent(most_share) + "% ");
    }
    const std::string words = course.empty() ? limit : course + "; " + limit;
    std::vector<std::string> names;
    for (const Strip* each : alternatives)
      names.push_back(alternatives.size() > 1 ? each->in_sentence() : each->name);
    const std::string who = names.size() > 1 && names.size() == of_count ? "all" : join(names);
    const std::string line = who.empty() ? words : who + ": " + words;
    constexpr size_t bullet_width = 2;
    const bool has_room =
        names.size() == 1 && bullet_width + line.size() + detail.size() <= Document::mail_width;
    return has_room ? line + detail : line;
  }
};

}  // namespace

std::string limit_in_words(const Comparison& comparison, const Point& point) {
  const auto [share, cause, detail] = limit_of(comparison, point);
  if (share == 0) return "";
  return fmt::format("The clients spend {:.0f}% of their time {}.", 100 * share, cause + detail);
}

void add_limits(Document& document, const Grid& grid) {
  constexpr size_t apart_max = 6;  // Of more alternatives, those with one cause share a line.
  constexpr size_t lines_max = 24;
  const Strip& level = grid.levels[grid.busiest_level()];
  std::vector<Line> lines;
  for (const GridEntry* entry : level.entries) {
    const Limit limit = limit_of(grid.comparison, entry->point());
    const std::string course =
        grid.alternatives.size() > 1 ? course_in_words(grid, grid.curve_through(*entry)) : "";
    auto line = std::ranges::find_if(lines, [&](const Line& each) {
      const bool may_share = level.entries.size() > apart_max || limit.share == 0;
      return may_share && each.course == course && each.cause == limit.cause &&
             each.alternatives.size() < lines_max;
    });
    if (line == lines.end() && lines.size() == lines_max) break;
    if (line == lines.end())
      line = lines.insert(line, {{}, course, limit.cause, limit.share, limit.share, limit.detail});
    const Strip& alternative = grid.alternatives[entry->alternative];
    line->alternatives.push_back(&alternative);
    line->least_share = std::min(line->least_share, limit.share);
    line->most_share = std::max(line->most_share, limit.share);
  }
  const auto is_paced = [](const GridEntry* entry) {
    return entry->point().number(setting::rate) && entry->is_judgeable();
  };
  if (grid.levels.size() == 1 && std::ranges::all_of(level.entries, is_paced)) return;
  std::vector<std::string> items;
  for (const Line& line : lines) items.push_back(line.text(level.entries.size()));
  if (lines.size() == lines_max) items.emplace_back("--details has every point");
  document.list(fmt::format("Limits{} (shares of the clients' time):",
                            level.name.empty() ? "" : " " + at(level.name)),
                std::move(items));
}

}  // namespace shmlab
