#include "daemon/model/explain.hpp"

#include <numeric>
#include <tuple>

#include "daemon/model/trust.hpp"

namespace shmlab::sim {
namespace {

constexpr size_t lines_listed = 10;

void add_costs(Explanation::Cost& cost, const Line& line) {
  cost.transfers += line.transfers;
  cost.failed_cas += line.failed_cas;
  cost.time_lost_ns += static_cast<double>(nanoseconds_of(line.time_lost));
}

std::vector<Explanation::Line> described_lines(const LineNames& names, const Caches& caches) {
  std::vector<Explanation::Line> list;
  for (const Line* line : hottest_lines(caches, lines_listed)) {
    names.describe(*line, list.emplace_back());
    add_costs(list.back(), *line);
  }
  return list;
}

// A structure of many warm lines can cost more than any one hot line.
std::vector<Explanation::Structure> hottest_structures(const LineNames& names,
                                                       const Caches& caches) {
  using Total = Explanation::Structure;
  std::vector<Total> totals;
  for (const Line* line : caches.moved_lines()) {
    const std::optional<std::string> name = names.structure_of(*line);
    if (!name) continue;
    auto total = std::ranges::find(totals, *name, &Total::name);
    if (total == totals.end()) total = totals.insert(total, Total{{*name}});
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

std::vector<Line*> hottest_lines(const Caches& caches, size_t count) {
  std::vector<Line*> lines = caches.moved_lines();
  count = std::min(lines.size(), count);
  // Never by address, which differs from one process to the next.
  std::ranges::partial_sort(lines, lines.begin() + static_cast<ptrdiff_t>(count), std::greater{},
                            &Line::time_lost);
  lines.resize(count);
  return lines;
}

Explanation explain(const Machine& machine, Evidence evidence, const LineNames& names,
                    const Caches& caches, const TimeSplit& client_time, uint64_t accesses) {
  return {.machine = machine.name,
          .cpus = machine.cpu_count(),
          .basis = machine.basis,
          .accuracy = machine.accuracy(),
          .error = std::string(error_on(evidence)),
          .resolution = resolution,
          .fitted_error_percent = if_known(machine.fitted_error_percent),
          .held_out_error_percent = if_known(machine.held_out_error_percent),
          .accesses = accesses,
          .time_split = shares_of(client_time),
          .hottest_lines = described_lines(names, caches),
          .hottest_structures = hottest_structures(names, caches)};
}

}  // namespace shmlab::sim
