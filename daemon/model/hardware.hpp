// A machine file, worked out into the tables that the model reads.
#pragma once

#include <array>

#include "config/settings/machine.hpp"
#include "daemon/model/agenda.hpp"

namespace shmlab::sim {

using ClusterSet = uint64_t;

// What it costs to move a line over one distance.
struct Route {
  Ticks latency;         // From asking for a modified line until it is there.
  Ticks shared_latency;  // The same for one more copy of an unmodified line.
  Ticks notice;          // From asking until its holder can no longer use it.
  // Under a queue, hand-overs overlap. These are the times from one use to the next arrival.
  Ticks write_gap;   // From one writer to another.
  Ticks mixed_gap;   // From a writer to a reader, or from readers to a writer.
  Ticks reread_gap;  // From one reader to another.
};

// CPUs are numbered compactly: siblings, then the cores of a cluster, of a die, and of a socket.
struct Hardware {
  // The same cluster, die and socket, one hop, and two.
  static constexpr uint32_t distances = 5;
  static constexpr uint32_t levels_on_socket = 3;

  explicit Hardware(const Machine& machine, uint32_t remote_cpus = 0);

  uint32_t nearest(uint32_t cluster, ClusterSet others) const {
    uint32_t distance = 0;
    while (distance + 1 < distances && (others & within[cluster][distance]) == 0) ++distance;
    return distance;
  }
  uint32_t farthest(uint32_t cluster, ClusterSet others) const {
    uint32_t distance = 0;
    while (distance + 1 < distances && (others & ~within[cluster][distance]) != 0) ++distance;
    return distance;
  }

  // A CPU on each socket in turn, and on every core before any sibling.
  uint32_t scattered(uint32_t index) const;

  uint32_t cpus;
  uint32_t cpus_with_remote;
  uint32_t threads_per_core;
  uint32_t cpus_per_cluster;
  uint32_t cpus_per_socket;
  uint32_t line_shift;  // Lines that are prefetched in pairs count as one.
  bool load_linked;
  std::vector<std::array<ClusterSet, distances - 1>> within;  // By cluster and distance.
  std::array<Route, distances> routes;

  Ticks access;
  Ticks atomic;
  Ticks cas;
  Ticks pause;
  Ticks sibling;
  Ticks memory;
  Ticks grace;
  double overlapped_share;  // Of its latency, what a miss costs when others are in flight.
  double sibling_drag;      // What a sibling adds to the time of private work.
  double spinning_sibling_drag;
  uint32_t near_chance;  // Out of 2^16.
  // Quantiles of how long a core keeps a wanted line after writing it.
  std::array<Ticks, 256> keep_times;

  Ticks system_call;
  Ticks wake_call;
  Ticks wake_latency;
  Ticks context_switch;
  Ticks interrupt;
  Ticks time_slice;
};

}  // namespace shmlab::sim
