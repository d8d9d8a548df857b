// Each cost is the median of many short spells, so that interruptions do not count.
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <thread>

#include "client/calibrate/calibrate.hpp"
#include "client/native/clock_trust.hpp"
#include "client/native/host_files.hpp"
#include "client/native/pinning.hpp"
#include "config/base/descriptor.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {
namespace {

constexpr Nanoseconds measuring_time = 30 * millisecond;
constexpr Nanoseconds measuring_time_max = 2 * second;

struct alignas(cpu::apart_bytes) Flag : cpu::Atomic<uint32_t> {};

// `spell` gives one figure, or 0 if it was disturbed. This gives `fallback` if all were.
double typical(std::string_view what, double fallback, const std::function<double()>& spell) {
  constexpr size_t spells_min = 5;
  std::vector<double> figures;
  for (const Nanoseconds began = cpu::now();
       cpu::now() - began < (figures.size() < spells_min ? measuring_time_max : measuring_time);) {
    if (const double figure = spell(); figure > 0) figures.push_back(figure);
  }
  if (figures.empty()) {
    warn(fmt::format("this host is too busy to measure {}; a typical figure stands for it", what));
    return fallback;
  }
  std::ranges::sort(figures);
  return figures[figures.size() / 2];
}

template <typename Step>
double time_of(int repeats, Step step) {
  return typical("an instruction", 1, [&] {
    const Nanoseconds began = cpu::now();
    for (int repeat = 0; repeat < repeats; ++repeat) step();
    return static_cast<double>(cpu::now() - began) / repeats;
  });
}

// Repeats a step on a CPU for as long as it lives.
template <typename Step>
std::jthread peer_on(int cpu, Step step) {
  return std::jthread([=](const std::stop_token& stop) {
    pin_to(cpu);
    while (!stop.stop_requested()) step();
  });
}

// The ping-pong of core-to-core-latency, so that the figures mean the same as its.
double handover_ns(int peer_cpu, double fallback) {
  Flag flag = {};
  const auto flip = [&](uint32_t from) { return flag.compare_exchange(from, 1 - from); };
  const std::jthread peer = peer_on(peer_cpu, [&] { flip(1); });
  return typical("a hand-over", fallback, [&]() -> double {
    constexpr int round_trips = 50;
    const Nanoseconds began = cpu::now();
    for (int done = 0, tries = 0; done < round_trips; done += flip(0) ? 1 : 0) {
      if (++tries > 100'000) return 0;
    }
    return static_cast<double>(cpu::now() - began) / (2 * round_trips);
  });
}

// On the model, a run of adds ends once the time for which each of them kept the line is over.
double chance_of_losing(const Machine& machine) {
  double chance = 1;
  for (int earlier = 0; earlier < 64; ++earlier) {
    const double age_ns = machine.access_ns + earlier * machine.atomic_ns;
    chance *= 1 - machine.keep_chance * std::exp(-age_ns / machine.keep_ns);
  }
  return chance;
}

// How many adds a core gets in while another wants the line tells how firmly it keeps it.
void measure_keeping(Machine& machine, int peer_cpu) {
  Flag counter = {};
  const std::jthread peer = peer_on(peer_cpu, [&] { counter.fetch_add(1); });
  const double adds_per_visit = typical("contended adds", 1, [&]() -> double {
    constexpr uint32_t adds = 2000;
    uint32_t visits = 0;
    for (uint32_t add = 0, last = 0; add < adds; ++add) {
      const uint32_t found = counter.fetch_add(1);
      visits += found != std::exchange(last, found) + 1 ? 1 : 0;
    }
    return visits < 5 ? 0 : static_cast<double>(adds) / visits;
  });
  machine.keep_chance = std::clamp(1 - 1 / adds_per_visit, 0.01, 0.9);
  machine.keep_ns = 1;
  while (machine.keep_ns < 100 && adds_per_visit * chance_of_losing(machine) > 1) {
    machine.keep_ns *= 1.05;
  }
}

struct WakeTimes {
  double one_way;
  double call;  // Of the waker.
};

WakeTimes wake_times(int peer_cpu, double fallback) {
  Flag turn = {};
  const std::jthread peer = peer_on(peer_cpu, [&] {
    if (turn.load() == 0) return void(turn.wait(0, 10 * millisecond));
    turn.store(0);
    turn.wake();
  });
  const auto round_trip = [&](bool whole) {
    const Nanoseconds began = cpu::now();
    turn.store(1);
    const uint32_t woken = turn.wake();
    const Nanoseconds called = cpu::now();
    while (turn.load() == 1) turn.wait(1);
    return whole ? static_cast<double>(cpu::now() - began) / 2
                 : static_cast<double>(woken * (called - began));
  };
  return {typical("waking", fallback, [&] { return round_trip(true); }),
          typical("waking", fallback, [&] { return round_trip(false); })};
}

void measure_instructions(Machine& machine) {
  Flag word = {};
  machine.atomic_ns = time_of(1000, [&] { word.fetch_add(1); });
  // Half of a load that depends on the last: the CPU overlaps some of each with other work.
  std::array<cpu::Atomic<uint32_t>, 2> chain = {};
  uint32_t link = 0;
  machine.access_ns = std::max(time_of(4000, [&] { link = chain[link].load(); }) / 2, 0.1);
  const double load_and_cas = time_of(1000, [&] {
    uint32_t seen = word.load();
    word.compare_exchange(seen, seen + 1);
  });
  machine.cas_ns = std::max(load_and_cas - machine.access_ns, machine.atomic_ns);
  machine.pause_ns = std::max(time_of(200, [] { cpu::pause(); }), 0.1);
  machine.system_call_ns = time_of(20, [&] { word.wake(); });

  const Mapping memory = Mapping::anonymous(256 * megabyte);
  madvise(memory.bytes().data(), memory.bytes().size(), MADV_HUGEPAGE);
  std::ranges::fill(memory.bytes(), std::byte{1});
  uint64_t walk = 0;
  machine.memory_ns = time_of(200, [&] {
    walk = walk * 0x5851f42d4c957f2d + std::to_integer<uint64_t>(memory.bytes()[walk >> 36]);
    word.init(static_cast<uint32_t>(walk));
  });
}

void measure_kernel(Machine& machine, int own_cpu, int other_cpu) {
  const auto at_least_100 = [](double ns) { return std::clamp(ns, 100.0, 1e6); };
  if (other_cpu != own_cpu) {
    const WakeTimes apart = wake_times(other_cpu, machine.wake_latency_ns);
    machine.wake_call_ns = at_least_100(apart.call - machine.system_call_ns);
    machine.wake_latency_ns = at_least_100(apart.one_way - apart.call);
    const std::jthread peer = peer_on(other_cpu, [] {});
    cpu::native::register_for_heavy_fences();
    try {
      const double fence_ns = time_of(4, [] { cpu::heavy_fence(); });
      machine.interrupt_ns = at_least_100((fence_ns - machine.system_call_ns) / 2);
    } catch (const RunError& error) {
      warn(fmt::format("{}; a typical figure stands for interrupt-ns", error.what()));
    }
  }
  const double together = wake_times(own_cpu, machine.context_switch_ns).one_way;
  machine.context_switch_ns =
      at_least_100(together - 2 * machine.system_call_ns - machine.wake_call_ns);

  const std::jthread rival = peer_on(own_cpu, [] {});
  const double slice_ns = typical("a time slice", machine.time_slice_ns, [] {
    const Nanoseconds began = cpu::now();
    for (Nanoseconds last = began, now = began; now - began < 100 * millisecond; last = now) {
      if ((now = cpu::now()) - last > 200 * microsecond) return static_cast<double>(last - began);
    }
    return 0.0;
  });
  machine.time_slice_ns = std::clamp(slice_ns, 1e5, 1e9);
}

// The groups that a CPU belongs to, from its core up to its socket.
std::array<std::string, 3> groups_of(int cpu) {
  const auto read = [&](const char* file) {
    return read_kernel_file(fmt::format("/sys/devices/system/cpu/cpu{}/{}", cpu, file));
  };
  const std::string socket = read("topology/physical_package_id");
  const std::string siblings = read("topology/thread_siblings_list");
  return {siblings.empty() ? std::to_string(cpu) : siblings,
          socket + read("cache/index3/shared_cpu_list"), socket};
}

// Returns a CPU on another core, the nearest, or the first CPU if there is none.
int measure_layout(Machine& machine, const std::vector<int>& cpus) {
  std::array<std::set<std::string>, 3> groups;
  std::array<int, 4> peers = {-1, -1, -1, -1};  // By the first group that it shares with cpus[0].
  const auto own = groups_of(cpus[0]);
  for (const int cpu : cpus) {
    const auto its = groups_of(cpu);
    for (size_t level = 0; level < groups.size(); ++level) groups[level].insert(its[level]);
    size_t shared = 0;
    while (shared < own.size() && own[shared] != its[shared]) ++shared;
    if (cpu != cpus[0] && peers[shared] < 0) peers[shared] = cpu;
  }
  const auto each = [](size_t all, size_t among) -> double {
    return std::max<size_t>(all / among, 1);
  };
  machine.threads_per_core = each(cpus.size(), groups[0].size());
  machine.cores_per_cluster = each(groups[0].size(), groups[1].size());
  machine.dies_per_socket = each(groups[1].size(), groups[2].size());
  machine.sockets = each(groups[2].size(), 1);
  if (machine.cpu_count() != cpus.size()) {
    warn(fmt::format("the model's cores are all alike, so it has {} CPUs for this host's {}",
                     machine.cpu_count(), cpus.size()));
  }
  constexpr double typical_handover_ns = 45;
  const std::array times = {&machine.handover_sibling_ns, &machine.handover_cluster_ns,
                            &machine.handover_socket_ns, &machine.handover_remote_ns};
  machine.handover_cluster_ns = typical_handover_ns;
  for (size_t level = 0; level < peers.size(); ++level) {
    if (peers[level] >= 0) *times[level] = handover_ns(peers[level], *times[level]);
  }
  const auto nearest =
      std::find_if(peers.begin() + 1, peers.end(), [](int cpu) { return cpu >= 0; });
  return nearest != peers.end() ? *nearest : cpus[0];
}

}  // namespace

Machine measure_host() {
  const std::vector<int> cpus = allowed_cpus();
  if (const auto warning = clock_warning()) warn(*warning);
  cpu::native::calibration = cpu::native::calibrate();
  pin_to(cpus[0]);
  Machine machine = {.name = "this host"};
  measure_instructions(machine);
  const int other_cpu = measure_layout(machine, cpus);
  if (other_cpu != cpus[0]) measure_keeping(machine, other_cpu);
  measure_kernel(machine, cpus[0], other_cpu);
  machine.summary =
      fmt::format("a host of {} CPUs, as 'shmlab calibrate' measured it", cpus.size());
  return machine;
}

}  // namespace shmlab
