// A machine for the model: its layout, and a few physical costs. docs/model.md explains each.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace shmlab {

// Every figure is a double, so that one table can read, write, check and fit them all.
struct Machine {
  static constexpr uint32_t cpus_max = 1024;
  static constexpr uint32_t clusters_max = 64;

  std::string name;  // The preset's, or the file's path.
  std::string summary;
  std::string basis = "estimated";     // Or "fitted", or "calibrated".
  std::vector<std::string> fitted_to;  // Benchmarks. All others were left out of the fit.
  double fitted_error_percent = 0;
  double held_out_error_percent = 0;

  double sockets = 1;
  double dies_per_socket = 1;
  double clusters_per_die = 1;
  double cores_per_cluster = 0;
  double threads_per_core = 1;
  double line_bytes = 64;
  double adjacent_prefetch = 0;
  double load_linked = 0;

  // A hand-over time of 0 stands for that of the level before it.
  double handover_sibling_ns = 8;
  double handover_cluster_ns = 0;
  double handover_die_ns = 0;
  double handover_socket_ns = 0;
  double handover_remote_ns = 0;
  double handover_two_hops_ns = 0;
  double memory_ns = 90;

  double access_ns = 0.6;
  double atomic_ns = 6.5;
  double cas_ns = 9;
  double pause_ns = 10;
  double sibling_slowdown = 1.1;
  double spinning_sibling_slowdown = 1;
  double misses_in_flight = 4;
  double program_access_ns = 0.435;

  double queued_share = 0.52;
  double mixed_share = 0.95;
  double reread_share = 0.26;
  double notice_share = 0.2;
  double keep_chance = 0.3;
  double keep_ns = 4;
  double grace_ns = 2;
  double near_chance = 0.3;

  double system_call_ns = 400;
  double wake_call_ns = 1000;
  double wake_latency_ns = 2500;
  double context_switch_ns = 1200;
  double interrupt_ns = 1500;
  double time_slice_ns = 9e6;
  double kernel_copy_ns_per_kb = 275;
  double fork_ns = 500e3;

  uint32_t cluster_count() const {
    return static_cast<uint32_t>(sockets * dies_per_socket * clusters_per_die);
  }
  uint32_t core_count() const { return cluster_count() * static_cast<uint32_t>(cores_per_cluster); }
  uint32_t cpu_count() const { return core_count() * static_cast<uint32_t>(threads_per_core); }

  // How far to trust it, as a phrase: "an unchecked estimate".
  std::string accuracy() const;
};

struct MachineKey {
  enum class Kind : uint8_t { count, flag, number };

  std::string_view name;
  double Machine::*member;
  Kind kind;
  double min;
  double max;
};
std::span<const MachineKey> machine_keys();

// A preset's name, or else a file's path. Throws UserError.
Machine load_machine(const std::string& name);
// Throws a UserError if the model cannot run it.
void validate(const Machine& machine);
// The text of its file.
std::string to_toml(const Machine& machine);

}  // namespace shmlab
