// CPUs are joined nearest first. The groups at any moment may be a level if they are all the same
// size, or if the next pair is much further apart than the last.
#include "client/calibrate/latency_levels.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>

namespace shmlab {
namespace {

using Pair = LatencyMatrix::Pair;
using Grouping = std::vector<uint32_t>;  // For each CPU, the first of its group.

constexpr double level_ratio_min = 1.3;  // Distances on one mesh differ by less.

std::vector<uint32_t> sizes_of(const Grouping& grouping) {
  std::vector<uint32_t> sizes(grouping.size());
  for (const uint32_t first : grouping) ++sizes[first];
  std::erase(sizes, 0);
  return sizes;
}

bool is_even(const Grouping& grouping) {
  const auto [least, most] = std::ranges::minmax(sizes_of(grouping));
  return least == most;
}

// Finest first, and without the last, which is all CPUs together.
std::vector<Grouping> candidates_of(const LatencyMatrix& matrix) {
  std::vector<Grouping> candidates;
  Grouping grouping(matrix.cpus);
  std::iota(grouping.begin(), grouping.end(), 0);
  double joined_ns = 0;
  for (const Pair& pair : matrix.pairs) {
    const uint32_t kept = std::min(grouping[pair.first], grouping[pair.second]);
    const uint32_t joined = std::max(grouping[pair.first], grouping[pair.second]);
    if (kept == joined) continue;
    if (joined_ns > 0 && (is_even(grouping) || pair.ns >= level_ratio_min * joined_ns))
      candidates.push_back(grouping);
    std::ranges::replace(grouping, joined, kept);
    joined_ns = pair.ns;
  }
  return candidates;
}

// The one line that the program passes about has its home in one socket, so on some machines only
// that socket's CPUs look near each other. The rest are gathered, in order, into groups as large.
// Gives nothing if the groups are more likely a few odd pairs than a level below `above`.
std::optional<Grouping> completed(const Grouping& grouping, const Grouping& above) {
  const uint32_t largest = std::ranges::max(sizes_of(grouping));
  struct Open {
    uint32_t first;
    uint32_t size;
  };
  std::map<uint32_t, Open> open;  // Within each group of `above`.
  Grouping whole = grouping;
  size_t seen_cpus = 0;
  for (uint32_t first = 0; first < grouping.size(); ++first) {
    const auto size = static_cast<uint32_t>(std::ranges::count(grouping, first));
    if (size == largest) seen_cpus += size;
    if (size == 0 || size == largest) continue;
    Open& gathered = open.try_emplace(above[first], Open{first, 0}).first->second;
    if (gathered.size + size > largest) gathered = {first, 0};
    gathered.size += size;
    std::ranges::replace(whole, first, gathered.first);
  }
  constexpr uint32_t telling_cpus = 8;
  const bool is_telling = 2 * seen_cpus >= grouping.size() || largest >= telling_cpus;
  const bool is_balanced = 2 * std::ranges::min(sizes_of(whole)) >= largest;
  const bool is_finer = largest < std::ranges::min(sizes_of(above));
  return is_telling && is_balanced && is_finer ? std::optional(whole) : std::nullopt;
}

// Coarsest first.
std::vector<Grouping> groupings_of(const LatencyMatrix& matrix) {
  std::vector<Grouping> groupings = {Grouping(matrix.cpus, 0)};
  const std::vector<Grouping> candidates = candidates_of(matrix);
  for (auto each = candidates.rbegin(); each != candidates.rend(); ++each) {
    if (const auto whole = completed(*each, groupings.back())) groupings.push_back(*whole);
  }
  return groupings;
}

// Takes the pairs that the grouping joins.
LatencyLevel split_off(const Grouping& grouping, LatencyLevel::Pairs& pairs) {
  LatencyLevel level = {sizes_of(grouping)};
  std::erase_if(pairs, [&](const Pair& pair) {
    if (grouping[pair.first] != grouping[pair.second]) return false;
    level.pairs.push_back(pair);
    return true;
  });
  return level;
}

void set_remote_groups_apart(LatencyLevel& level, const Grouping& grouping, double above_ns) {
  std::map<uint32_t, std::vector<double>> times;
  for (const Pair& pair : level.pairs) times[grouping[pair.first]].push_back(pair.ns);
  const auto median = [&](uint32_t group) { return times[group][times[group].size() / 2]; };
  double fastest = HUGE_VAL;
  for (const auto& [group, each] : times) fastest = std::min(fastest, median(group));
  // On one mesh, some group is bound to be nearer than the others.
  if (above_ns < level_ratio_min * level_ratio_min * fastest) return;
  std::erase_if(level.pairs, [&](const Pair& pair) {
    if (median(grouping[pair.first]) * level_ratio_min < above_ns) return false;
    level.remote.push_back(pair);
    return true;
  });
}

}  // namespace

std::vector<LatencyLevel> levels_of(const LatencyMatrix& matrix) {
  const std::vector<Grouping> groupings = groupings_of(matrix);
  // Each takes its own pairs, finest first, to learn its time.
  LatencyLevel::Pairs rest = matrix.pairs;
  std::vector<LatencyLevel> found;
  for (size_t index = groupings.size(); index-- > 0;)
    found.push_back(split_off(groupings[index], rest));

  std::vector<LatencyLevel> levels;  // Coarsest first, for now.
  for (const Grouping& grouping : groupings) {
    LatencyLevel level = std::move(found.back());
    found.pop_back();
    if (level.pairs.empty()) continue;
    if (!levels.empty()) set_remote_groups_apart(level, grouping, levels.back().ns());
    if (levels.empty() || level_ratio_min * level.ns() <= levels.back().ns()) {
      levels.push_back(std::move(level));
      continue;
    }
    LatencyLevel::Pairs& pairs = levels.back().pairs;
    pairs.insert(pairs.end(), level.pairs.begin(), level.pairs.end());
    std::ranges::stable_sort(pairs, {}, &Pair::ns);
  }
  std::ranges::reverse(levels);
  return levels;
}

}  // namespace shmlab
