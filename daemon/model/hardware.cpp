#include "daemon/model/hardware.hpp"

namespace shmlab::sim {
namespace {

// A clean copy comes from the shared cache with no detour through an owner: 44 cycles against 109
// in David, Guerraoui and Trigonakis, SOSP 2013. Between sockets, that detour is all that is saved.
constexpr double detour_share = 0.55;

Route route_for(const Machine& machine, double handover_ns) {
  const auto at_least_1ns = [](double ns) { return to_ticks(std::max(ns, 1.0)); };
  const double latency_ns = handover_ns - machine.cas_ns;
  return {.latency = at_least_1ns(latency_ns),
          .shared_latency = at_least_1ns(handover_ns - detour_share * machine.handover_cluster_ns),
          .notice = at_least_1ns(latency_ns * machine.notice_share),
          .write_gap = at_least_1ns(handover_ns * machine.queued_share - machine.atomic_ns),
          .mixed_gap = at_least_1ns(latency_ns * machine.mixed_share),
          .reread_gap = at_least_1ns(handover_ns * machine.reread_share)};
}

// Four or more sockets form a ring, on which only neighbours are one hop apart.
uint32_t distance_between(const Machine& machine, uint32_t cluster, uint32_t other) {
  const auto per_die = static_cast<uint32_t>(machine.clusters_per_die);
  const auto per_socket = per_die * static_cast<uint32_t>(machine.dies_per_socket);
  if (cluster == other) return 0;
  if (cluster / per_die == other / per_die) return 1;
  const uint32_t apart =
      std::max(cluster, other) / per_socket - std::min(cluster, other) / per_socket;
  if (apart == 0) return 2;
  return apart == 1 || apart + 1 == static_cast<uint32_t>(machine.sockets) ? 3 : 4;
}

}  // namespace

Hardware::Hardware(const Machine& machine, uint32_t remote_cpus)
    : cpus(machine.cpu_count()),
      cpus_with_remote(cpus + remote_cpus),
      threads_per_core(static_cast<uint32_t>(machine.threads_per_core)),
      cpus_per_cluster(cpus / machine.cluster_count()),
      cpus_per_socket(cpus / static_cast<uint32_t>(machine.sockets)),
      line_shift(std::countr_zero(static_cast<uint32_t>(machine.line_bytes)) +
                 static_cast<uint32_t>(machine.adjacent_prefetch)),
      load_linked(machine.load_linked != 0),
      within(machine.cluster_count()),
      access(to_ticks(machine.access_ns)),
      atomic(to_ticks(machine.atomic_ns)),
      cas(to_ticks(machine.cas_ns)),
      pause(to_ticks(machine.pause_ns)),
      sibling(to_ticks(machine.handover_sibling_ns)),
      memory(to_ticks(machine.memory_ns)),
      grace(to_ticks(machine.grace_ns)),
      overlapped_share(1 / machine.misses_in_flight),
      sibling_drag(machine.sibling_slowdown - 1),
      spinning_sibling_drag(machine.spinning_sibling_slowdown - 1),
      near_chance(static_cast<uint32_t>(machine.near_chance * 0x1p16)),
      system_call(to_ticks(machine.system_call_ns)),
      wake_call(to_ticks(machine.wake_call_ns)),
      wake_latency(to_ticks(machine.wake_latency_ns)),
      context_switch(to_ticks(machine.context_switch_ns)),
      interrupt(to_ticks(machine.interrupt_ns)),
      time_slice(to_ticks(machine.time_slice_ns)) {
  const std::array<double, distances> given = {
      machine.handover_cluster_ns, machine.handover_die_ns, machine.handover_socket_ns,
      machine.handover_remote_ns, machine.handover_two_hops_ns};
  double handover_ns = 0;
  for (uint32_t distance = 0; distance < distances; ++distance) {
    handover_ns = std::max(handover_ns, given[distance]);
    routes[distance] = route_for(machine, handover_ns);
  }
  for (uint32_t cluster = 0; cluster < within.size(); ++cluster) {
    for (uint32_t other = 0; other < within.size(); ++other) {
      for (uint32_t at = distance_between(machine, cluster, other); at + 1 < distances; ++at) {
        within[cluster][at] |= ClusterSet{1} << other;
      }
    }
  }
  // The time is random: with a fixed one, a CAS loop's quick retry would always win or never.
  for (size_t rank = 0; rank < keep_times.size(); ++rank) {
    const double tail = (static_cast<double>(rank) + 0.5) / static_cast<double>(keep_times.size());
    keep_times[rank] = tail < machine.keep_chance
                           ? to_ticks(machine.keep_ns * std::log(machine.keep_chance / tail))
                           : 0;
  }
}

uint32_t Hardware::scattered(uint32_t index) const {
  const uint32_t sockets = cpus / cpus_per_socket;
  const uint32_t cores = cpus / threads_per_core;
  const uint32_t turn = index % cores;
  return turn % sockets * cpus_per_socket + turn / sockets * threads_per_core +
         index % cpus / cores;
}

}  // namespace shmlab::sim
