// A latency matrix says nothing of sockets or siblings, so they are read off its figures: CPUs are
// joined nearest first, and each time all groups are the same size, that may be a level.
#include <algorithm>
#include <filesystem>
#include <numeric>

#include "client/calibrate/calibrate.hpp"
#include "config/files/csv.hpp"

namespace shmlab {
namespace {

constexpr double level_ratio_min = 1.3;  // Distances on one mesh differ by less.

struct Pair {
  double ns;
  uint32_t first;
  uint32_t second;
};

struct Level {
  uint32_t size;  // CPUs in each group.
  std::vector<double> times;

  double median() const { return times[times.size() / 2]; }
};

double latency_in(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  const double ns = parse_number(cell);
  if (!(ns >= 1 && ns <= 1e4)) throw UserError("{} is not between 1 and 10000 ns", excerpt(cell));
  return ns;
}

// Row i holds the times to CPUs 0 to i - 1. Row 0 is empty, and so never reaches us.
std::vector<Pair> read_pairs(const std::string& path) {
  std::vector<Pair> pairs;
  uint32_t cpu = 1;
  size_t width = 0;
  for (CsvRow& row : read_csv_file(path, 32 * megabyte)) {
    std::vector<std::string>& cells = row.fields;
    const size_t columns = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    const bool is_title = cpu == 1 && !cells.empty() &&
                          cells.front().find_first_not_of("0123456789.,eE+-") != std::string::npos;
    if (cells.empty() || is_title) continue;
    try {
      if (cpu == Machine::cpus_max) throw UserError("there are over {} CPUs", Machine::cpus_max);
      if (cells.size() != cpu) {
        throw UserError(
            "expected {} times in the row of CPU {}, as in the lower triangle that "
            "'core-to-core-latency --csv' prints, but found {}",
            cpu, cpu, cells.size());
      }
      for (uint32_t other = 0; other < cpu; ++other) {
        pairs.push_back({latency_in(cells[other]), cpu, other});
      }
    } catch (const UserError& error) {
      throw UserError("{}:{}: {}", path, row.line, error.what());
    }
    ++cpu;
    width = columns;
  }
  if (pairs.empty()) throw UserError("{}: there are no latencies in it", path);
  if (width > cpu)
    throw UserError("{}: it has {} columns, but ends after {} rows", path, width, cpu);
  return pairs;
}

// Each way to split the CPUs into equal groups that single linkage passes through.
std::vector<std::vector<uint32_t>> even_groupings(const std::vector<Pair>& sorted, uint32_t cpus) {
  std::vector<std::vector<uint32_t>> groupings;
  std::vector<uint32_t> group(cpus);
  std::iota(group.begin(), group.end(), 0);
  std::vector<uint32_t> sizes(cpus, 1);
  for (const Pair& pair : sorted) {
    const uint32_t kept = group[pair.first];
    const uint32_t joined = group[pair.second];
    if (kept == joined) continue;
    std::ranges::replace(group, joined, kept);
    sizes[kept] += sizes[joined];
    if (std::ranges::all_of(group, [&](uint32_t each) { return sizes[each] == sizes[kept]; })) {
      groupings.push_back(group);
    }
  }
  return groupings;
}

std::vector<Level> levels_of(std::vector<Pair> pairs) {
  const uint32_t cpus = pairs.back().first + 1;
  std::ranges::stable_sort(pairs, {}, &Pair::ns);
  std::vector<Level> levels;
  for (const std::vector<uint32_t>& group : even_groupings(pairs, cpus)) {
    Level level = {static_cast<uint32_t>(std::ranges::count(group, group[0]))};
    std::erase_if(pairs, [&](const Pair& pair) {
      if (group[pair.first] != group[pair.second]) return false;
      level.times.push_back(pair.ns);
      return true;
    });
    if (!levels.empty() && level.median() < level_ratio_min * levels.back().median()) {
      level.times.insert(level.times.end(), levels.back().times.begin(), levels.back().times.end());
      std::ranges::sort(level.times);
      levels.pop_back();
    }
    levels.push_back(std::move(level));
  }
  return levels;
}

}  // namespace

Machine machine_from_latencies(const std::string& path) {
  std::vector<Level> levels = levels_of(read_pairs(path));
  Machine machine = {.name = path};
  machine.summary =
      fmt::format("{} CPUs, from the latencies in {}; other costs are typical ones",
                  levels.back().size, std::filesystem::path(path).filename().string());
  // Siblings share a cache, so their hand-over is little more than the atomic instruction.
  const Level& first = levels.front();
  if (levels.size() > 1 && first.size <= 8 && first.median() < (first.size == 2 ? 30 : 15)) {
    machine.threads_per_core = first.size;
    machine.handover_sibling_ns = first.median();
    levels.erase(levels.begin());
  }
  machine.cores_per_cluster = levels[0].size / machine.threads_per_core;
  machine.handover_cluster_ns = levels[0].median();
  machine.cas_ns = std::min(machine.cas_ns, machine.handover_cluster_ns / 4);
  machine.atomic_ns = std::min(machine.atomic_ns, machine.cas_ns);

  const auto take_top = [&](double& count, double& handover_ns) {
    if (levels.size() == 1) return;
    count = static_cast<double>(levels.back().size) / levels[levels.size() - 2].size;
    handover_ns = levels.back().median();
    levels.pop_back();
  };
  // Chiplets can be as far apart as sockets, but there are more of them.
  const bool has_sockets = levels.size() > 1 && levels.back().median() >= 95 &&
                           levels.back().size <= 4 * levels[levels.size() - 2].size;
  if (has_sockets || levels.size() > 3) take_top(machine.sockets, machine.handover_remote_ns);
  take_top(machine.dies_per_socket, machine.handover_socket_ns);
  if (levels.size() > 2) levels.erase(levels.begin() + 1, levels.end() - 1);
  take_top(machine.clusters_per_die, machine.handover_die_ns);
  return machine;
}

}  // namespace shmlab
