// A latency matrix says nothing of sockets or siblings, so its levels are named by their figures.
#include <algorithm>
#include <cmath>
#include <filesystem>

#include "client/calibrate/calibrate.hpp"
#include "client/calibrate/latency_levels.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"

namespace shmlab {
namespace {

using Levels = std::vector<LatencyLevel>;
using Remarks = std::vector<std::string>;

// How many groups of the level below make one of this, and the time between them.
struct Tier {
  uint32_t count;
  double ns;
};
using Tiers = std::vector<Tier>;  // Nearest first.

// The model's groups are all alike, so unequal ones are evened out.
Tiers tiers_of(const Levels& levels, uint32_t cpus, Remarks& remarks) {
  Tiers tiers;
  double below = cpus;
  for (const LatencyLevel& level : levels) {
    const auto groups = static_cast<double>(level.group_sizes.size());
    tiers.push_back({static_cast<uint32_t>(std::lround(below / groups)), level.ns()});
    below = groups;
    if (const auto [least, most] = std::ranges::minmax(level.group_sizes); least != most) {
      remarks.push_back(
          fmt::format("its groups at {:.3g} ns have {} to {} CPUs, and are made equal", level.ns(),
                      least, most));
    }
    if (level.remote.empty()) continue;
    const LatencyMatrix::Pair& pair = level.remote[level.remote.size() / 2];
    remarks.push_back(fmt::format(
        "pairs that are given {:.3g} ns only to be like the other groups: {}, such as CPUs {} and "
        "{}, which measure {:.3g} ns",
        level.ns(), level.remote.size(), pair.second, pair.first, pair.ns));
  }
  return tiers;
}

// Refuses a layout that misses more than a fifth of the pairs.
std::string fit_of(const Levels& levels, const std::string& path) {
  constexpr double tolerance = 1.5;
  std::vector<double> errors;  // As factors.
  double largest = 0;
  std::string worst;
  for (const LatencyLevel& level : levels) {
    for (const LatencyMatrix::Pair& pair : level.pairs) {
      errors.push_back(std::max(pair.ns / level.ns(), level.ns() / pair.ns));
      if (errors.back() <= largest) continue;
      largest = errors.back();
      worst = fmt::format("CPUs {} and {} measure {:.3g} ns and are given {:.3g}", pair.second,
                          pair.first, pair.ns, level.ns());
    }
  }
  std::ranges::sort(errors);
  const auto missed =
      static_cast<size_t>(errors.end() - std::ranges::upper_bound(errors, tolerance));
  if (5 * missed > errors.size()) {
    throw UserError(
        "{}: no layout of cores, clusters and sockets fits: the nearest is off by over {}x for {} "
        "of {} pairs; {}",
        path, tolerance, missed, errors.size(), worst);
  }
  return fmt::format("the layout is within {}x of {} of {} pairs, with a median error of {:.0f}%{}",
                     tolerance, errors.size() - missed, errors.size(),
                     100 * (errors[errors.size() / 2] - 1),
                     missed > 0 ? "; at worst, " + worst : "");
}

// Chiplets can be as far apart as sockets. They are told by being many, or by the cores within
// each being far nearer than across a socket's mesh.
uint32_t likely_sockets(const Tiers& tiers, Remarks& remarks) {
  constexpr double sockets_ns_min = 95;
  constexpr double chiplets_ns_max = 150;
  constexpr double mesh_ratio_max = 4;
  const Tier top = tiers.back();
  if (tiers.size() > 3) return top.count;
  if (tiers.size() == 1 || top.ns < sockets_ns_min) return 1;
  const bool is_many = top.count > 4;
  const bool is_steep = top.ns > mesh_ratio_max * tiers[tiers.size() - 2].ns;
  const bool could_be_either =
      is_many ? top.ns > chiplets_ns_max && top.count <= 8 : is_steep && top.ns <= chiplets_ns_max;
  if (could_be_either) {
    remarks.push_back(fmt::format(
        "the figures cannot tell whether its {} groups, {:.3g} ns apart, are sockets or chiplets; "
        "they are taken as chiplets of one socket, unless --sockets gives the count",
        top.count, top.ns));
  }
  return is_many || could_be_either ? 1 : top.count;
}

void take_sockets(Machine& machine, Tiers& tiers, uint32_t sockets) {
  if (sockets == 1) return;
  machine.sockets = sockets;
  machine.handover_remote_ns = tiers.back().ns;
  // Of many sockets, some are nearer than others.
  while (tiers.size() > 1 && tiers.back().count < sockets) {
    tiers[tiers.size() - 2].count *= tiers.back().count;
    tiers.pop_back();
    machine.handover_two_hops_ns =
        std::max(machine.handover_two_hops_ns, machine.handover_remote_ns);
    machine.handover_remote_ns = tiers.back().ns;
  }
  if (tiers.back().count % sockets != 0) {
    throw UserError("--sockets: {} has {} groups, which do not make {} equal sockets", machine.name,
                    tiers.back().count, sockets);
  }
  tiers.back().count /= sockets;
  if (tiers.back().count == 1 && tiers.size() > 1) tiers.pop_back();
}

void lay_out(Machine& machine, Tiers tiers, std::optional<uint32_t> sockets, Remarks& remarks) {
  // Siblings share a cache, so their hand-over is little more than the atomic instruction.
  const Tier first = tiers.front();
  if (tiers.size() > 1 && first.count <= 8 && first.ns < (first.count == 2 ? 30 : 15)) {
    machine.threads_per_core = first.count;
    machine.handover_sibling_ns = first.ns;
    tiers.erase(tiers.begin());
  }
  take_sockets(machine, tiers, sockets ? *sockets : likely_sockets(tiers, remarks));
  machine.cores_per_cluster = tiers.front().count;
  machine.handover_cluster_ns = tiers.front().ns;
  if (tiers.size() > 1) {
    machine.dies_per_socket = tiers.back().count;
    machine.handover_socket_ns = tiers.back().ns;
  }
  for (size_t index = 1; index + 1 < tiers.size(); ++index) {
    machine.clusters_per_die *= tiers[index].count;
    machine.handover_die_ns = tiers[index].ns;
  }
  machine.cas_ns = std::min(machine.cas_ns, machine.handover_cluster_ns / 4);
  machine.atomic_ns = std::min(machine.atomic_ns, machine.cas_ns);
}

}  // namespace

Machine machine_from_latencies(const std::string& path, std::optional<uint32_t> sockets) {
  const LatencyMatrix matrix = read_latency_matrix(path);
  const Levels levels = levels_of(matrix);
  const std::string fit = fit_of(levels, path);
  Remarks remarks;
  if (matrix.unmeasured_count() > 0) {
    remarks.push_back(fmt::format("unmeasured pairs are left out: {}", matrix.unmeasured_count()));
  }
  Machine machine = {.name = path};
  lay_out(machine, tiers_of(levels, matrix.cpus, remarks), sockets, remarks);
  if (machine.cpu_count() != matrix.cpus) {
    remarks.push_back(fmt::format("its {} CPUs become {}", matrix.cpus, machine.cpu_count()));
  }
  for (const std::string& remark : remarks) warn(path + ": " + remark);
  remarks.insert(remarks.begin(), fit);
  machine.summary = fmt::format(
      "{} CPUs, from the latencies in {}; {}; other costs are typical ones", machine.cpu_count(),
      std::filesystem::path(path).filename().string(), join(remarks, "; "));
  return machine;
}

}  // namespace shmlab
