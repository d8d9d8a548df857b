#include "daemon/model/explain.hpp"

#include <nlohmann/json.hpp>
#include <numeric>

#include "config/wire/json.hpp"

namespace shmlab::sim {
namespace {

constexpr size_t lines_listed = 10;

// The fields that the line was fetched for.
std::vector<std::string> fields_of(const Line& line, const World& world, const Caches& caches) {
  const size_t part_bytes = caches.line_bytes() / 16;
  std::vector<std::string> names;
  for (size_t offset = 0; offset < caches.line_bytes(); ++offset) {
    if ((line.wanted >> offset / part_bytes & 1) == 0) continue;
    std::optional<Place> place = world.locate(caches.address_of(line) + offset);
    if (!place || (place->field == nullptr && !place->region->shape.fields.empty())) continue;
    // A long field, such as a ring's bytes, is named by where this line begins in it.
    const size_t field_start = place->field != nullptr ? place->field->offset : 0;
    place->offset -= std::min(place->offset - field_start, offset);
    if (std::ranges::count(names, place->name()) == 0) names.push_back(place->name());
  }
  if (names.empty()) names.push_back(world.name_of(caches.address_of(line)));
  return names;
}

Json describe(const Line& line, const World& world, const Caches& caches) {
  const std::vector<std::string> fields = fields_of(line, world, caches);
  const double false_share = static_cast<double>(line.false_transfers) / line.transfers;
  // Two words that are used alike and apart cause half of their line's transfers each.
  constexpr double false_share_flagged = 0.3;
  constexpr uint32_t transfers_to_judge = 16;
  return {{"name", fields.front()},
          {"fields", fields},
          {"transfers", line.transfers},
          {"failed_cas", line.failed_cas},
          {"time_lost_ns", nanoseconds_of(line.time_lost)},
          {"false_transfers", line.false_transfers},
          {"false_sharing",
           false_share >= false_share_flagged && line.transfers >= transfers_to_judge}};
}

Json hottest_lines(const World& world, const Caches& caches) {
  std::vector<Line*> lines = caches.moved_lines();
  const auto listed = static_cast<ptrdiff_t>(std::min(lines.size(), lines_listed));
  // Never by address, which differs from one process to the next.
  std::ranges::partial_sort(lines, lines.begin() + listed, std::greater{}, &Line::time_lost);
  Json list = Json::array();
  for (const Line* line : std::span(lines).first(listed)) {
    list.push_back(describe(*line, world, caches));
  }
  return list;
}

// A structure of many warm lines can cost more than any one hot line.
Json hottest_structures(const World& world, const Caches& caches) {
  struct Total {
    std::string_view name;
    uint64_t lines = 0;
    uint64_t transfers = 0;
    uint64_t failed_cas = 0;
    Nanoseconds time_lost = 0;
  };
  std::vector<Total> totals;
  for (const Line* line : caches.moved_lines()) {
    const std::optional<Place> place = world.locate(caches.address_of(*line));
    if (!place) continue;
    auto total = std::ranges::find(totals, place->region->name, &Total::name);
    if (total == totals.end()) total = totals.insert(total, {place->region->name});
    ++total->lines;
    total->transfers += line->transfers;
    total->failed_cas += line->failed_cas;
    total->time_lost += nanoseconds_of(line->time_lost);
  }
  std::ranges::stable_sort(totals, std::greater{}, &Total::time_lost);
  Json list = Json::array();
  for (const Total& total : std::span(totals).first(std::min(totals.size(), lines_listed))) {
    list.push_back({{"name", total.name},
                    {"lines", total.lines},
                    {"transfers", total.transfers},
                    {"failed_cas", total.failed_cas},
                    {"time_lost_ns", total.time_lost}});
  }
  return list;
}

Json shares_of(const TimeSplit& split) {
  constexpr std::array names = {"work", "transfers", "spinning", "sleeping", "waiting_for_cpu"};
  std::array<double, names.size()> times = {};
  for (size_t doing = 0; doing < names.size(); ++doing) {
    times[doing] = static_cast<double>(std::max<Ticks>(split[doing], 0));
  }
  const double total = std::max(std::accumulate(times.begin(), times.end(), 0.0), 1.0);
  Json shares = Json::object();
  for (size_t doing = 0; doing < names.size(); ++doing) shares[names[doing]] = times[doing] / total;
  return shares;
}

Json percent_or_null(double percent) { return percent > 0 ? Json(percent) : Json(); }

}  // namespace

std::string explain(const Machine& machine, const World& world, const Caches& caches,
                    const TimeSplit& client_time, uint64_t accesses) {
  return to_line({{"machine", machine.name},
                  {"cpus", machine.cpu_count()},
                  {"basis", machine.basis},
                  {"accuracy", machine.accuracy()},
                  {"fitted_error_percent", percent_or_null(machine.fitted_error_percent)},
                  {"held_out_error_percent", percent_or_null(machine.held_out_error_percent)},
                  {"accesses", accesses},
                  {"time_split", shares_of(client_time)},
                  {"hottest_lines", hottest_lines(world, caches)},
                  {"hottest_structures", hottest_structures(world, caches)}});
}

}  // namespace shmlab::sim
