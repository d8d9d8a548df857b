#include "daemon/model/explain.hpp"

#include <numeric>
#include <tuple>

#include "daemon/model/trust.hpp"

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

void add_costs(Explanation::Cost& cost, const Line& line) {
  cost.transfers += line.transfers;
  cost.failed_cas += line.failed_cas;
  cost.time_lost_ns += static_cast<double>(nanoseconds_of(line.time_lost));
}

Explanation::Line describe(const Line& line, const World& world, const Caches& caches) {
  // Two words that are used alike and apart cause half of their line's transfers each.
  constexpr double false_share_flagged = 0.3;
  constexpr uint32_t transfers_to_judge = 16;
  Explanation::Line entry;
  entry.fields = fields_of(line, world, caches);
  entry.name = entry.fields.front();
  add_costs(entry, line);
  entry.false_transfers = line.false_transfers;
  entry.false_sharing = entry.false_transfers / entry.transfers >= false_share_flagged &&
                        line.transfers >= transfers_to_judge;
  return entry;
}

std::vector<Explanation::Line> hottest_lines(const World& world, const Caches& caches) {
  std::vector<Line*> lines = caches.moved_lines();
  const auto listed = static_cast<ptrdiff_t>(std::min(lines.size(), lines_listed));
  // Never by address, which differs from one process to the next.
  std::ranges::partial_sort(lines, lines.begin() + listed, std::greater{}, &Line::time_lost);
  std::vector<Explanation::Line> list;
  for (const Line* line : std::span(lines).first(listed))
    list.push_back(describe(*line, world, caches));
  return list;
}

// A structure of many warm lines can cost more than any one hot line.
std::vector<Explanation::Structure> hottest_structures(const World& world, const Caches& caches) {
  using Total = Explanation::Structure;
  std::vector<Total> totals;
  for (const Line* line : caches.moved_lines()) {
    const std::optional<Place> place = world.locate(caches.address_of(*line));
    if (!place) continue;
    auto total = std::ranges::find(totals, place->region->name, &Total::name);
    if (total == totals.end()) total = totals.insert(total, Total{{place->region->name}});
    ++total->lines;
    add_costs(*total, *line);
  }
  std::ranges::stable_sort(totals, std::greater{}, &Total::time_lost_ns);
  totals.resize(std::min(totals.size(), lines_listed));
  return totals;
}

Explanation::Shares shares_of(const TimeSplit& split) {
  std::array<double, 5> times = {};  // In the order of both.
  for (size_t doing = 0; doing < times.size(); ++doing) {
    times[doing] = static_cast<double>(std::max<Ticks>(split[doing], 0));
  }
  const double total = std::max(std::accumulate(times.begin(), times.end(), 0.0), 1.0);
  return std::apply([&](auto... time) { return Explanation::Shares{time / total...}; }, times);
}

std::optional<double> if_known(double percent) {
  return percent > 0 ? std::optional(percent) : std::nullopt;
}

}  // namespace

Explanation explain(const Machine& machine, const World& world, const Caches& caches,
                    const TimeSplit& client_time, uint64_t accesses) {
  return {.machine = machine.name,
          .cpus = machine.cpu_count(),
          .basis = machine.basis,
          .accuracy = machine.accuracy(),
          .error = std::string(error_on(world.run().settings().workload().evidence)),
          .resolution = resolution,
          .fitted_error_percent = if_known(machine.fitted_error_percent),
          .held_out_error_percent = if_known(machine.held_out_error_percent),
          .accesses = accesses,
          .time_split = shares_of(client_time),
          .hottest_lines = hottest_lines(world, caches),
          .hottest_structures = hottest_structures(world, caches)};
}

}  // namespace shmlab::sim
