#include "config/settings/machine.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <sstream>

#include "config/base/errors.hpp"
#include "config/base/paths.hpp"
#include "config/base/text.hpp"
#include "config/base/units.hpp"
#include "config/files/toml_file.hpp"
#include "config/settings/scenario.hpp"

namespace shmlab {
namespace {

namespace fs = std::filesystem;
using enum MachineKey::Kind;

constexpr MachineKey keys[] = {
    {"fitted-error-percent", &Machine::fitted_error_percent, number, 0, 1e4},
    {"held-out-error-percent", &Machine::held_out_error_percent, number, 0, 1e4},
    {"sockets", &Machine::sockets, count, 1, Machine::clusters_max},
    {"dies-per-socket", &Machine::dies_per_socket, count, 1, Machine::clusters_max},
    {"clusters-per-die", &Machine::clusters_per_die, count, 1, Machine::clusters_max},
    {"cores-per-cluster", &Machine::cores_per_cluster, count, 1, Machine::cpus_max},
    {"threads-per-core", &Machine::threads_per_core, count, 1, 8},
    {"line-bytes", &Machine::line_bytes, count, 32, 256},
    {"adjacent-prefetch", &Machine::adjacent_prefetch, flag, 0, 1},
    {"load-linked", &Machine::load_linked, flag, 0, 1},
    {"handover-sibling-ns", &Machine::handover_sibling_ns, number, 1, 1e4},
    {"handover-cluster-ns", &Machine::handover_cluster_ns, number, 1, 1e4},
    {"handover-die-ns", &Machine::handover_die_ns, number, 0, 1e4},
    {"handover-socket-ns", &Machine::handover_socket_ns, number, 0, 1e4},
    {"handover-remote-ns", &Machine::handover_remote_ns, number, 0, 1e4},
    {"handover-two-hops-ns", &Machine::handover_two_hops_ns, number, 0, 1e4},
    {"memory-ns", &Machine::memory_ns, number, 1, 1e4},
    {"access-ns", &Machine::access_ns, number, 0.1, 100},
    {"atomic-ns", &Machine::atomic_ns, number, 0.1, 1e3},
    {"cas-ns", &Machine::cas_ns, number, 0.1, 1e3},
    {"pause-ns", &Machine::pause_ns, number, 0.1, 1e4},
    {"sibling-slowdown", &Machine::sibling_slowdown, number, 1, 3},
    {"spinning-sibling-slowdown", &Machine::spinning_sibling_slowdown, number, 1, 3},
    {"misses-in-flight", &Machine::misses_in_flight, number, 1, 64},
    {"program-access-ns", &Machine::program_access_ns, number, 0.01, 100},
    {"queued-share", &Machine::queued_share, number, 0.01, 1.25},
    {"mixed-share", &Machine::mixed_share, number, 0.01, 2},
    {"reread-share", &Machine::reread_share, number, 0.01, 2},
    {"notice-share", &Machine::notice_share, number, 0, 0.9},
    {"keep-chance", &Machine::keep_chance, number, 0, 0.98},
    {"keep-ns", &Machine::keep_ns, number, 0, 1e3},
    {"grace-ns", &Machine::grace_ns, number, 0, 100},
    {"near-chance", &Machine::near_chance, number, 0, 0.99},
    {"system-call-ns", &Machine::system_call_ns, number, 1, 1e6},
    {"wake-call-ns", &Machine::wake_call_ns, number, 1, 1e6},
    {"wake-latency-ns", &Machine::wake_latency_ns, number, 1, 1e7},
    {"context-switch-ns", &Machine::context_switch_ns, number, 1, 1e6},
    {"interrupt-ns", &Machine::interrupt_ns, number, 1, 1e6},
    {"time-slice-ns", &Machine::time_slice_ns, number, 1e4, 1e9},
    {"kernel-copy-ns-per-kb", &Machine::kernel_copy_ns_per_kb, number, 0, 1e5},
    {"fork-ns", &Machine::fork_ns, number, 0, 1e9},
};

const std::vector<std::string> bases = {"estimated", "fitted", "calibrated"};

void check_value(const MachineKey& key, double value) {
  if (!(value >= key.min && value <= key.max)) {
    throw UserError("{:g} is not between {:g} and {:g}", value, key.min, key.max);
  }
  if (key.kind != number && value != std::floor(value)) {
    throw UserError("{:g} is not a whole number", value);
  }
}

double value_of(const MachineKey& key, const TomlEntry& entry) {
  const std::string text = lower_case(trim(entry.text()));
  if (key.kind == flag) {
    if (text != "on" && text != "off") entry.refuse("expected true or false");
    return text == "on" ? 1 : 0;
  }
  try {
    const double value = parse_number(text);
    check_value(key, value);
    return value;
  } catch (const UserError& error) {
    entry.refuse(error.what());
  }
}

void apply(Machine& machine, const TomlEntry& entry) {
  if (const auto* key = std::ranges::find(keys, entry.key, &MachineKey::name);
      key != std::end(keys)) {
    machine.*key->member = value_of(*key, entry);
  } else if (entry.key == "format") {
    if (entry.text() != "1") entry.refuse("this version of shmlab reads only format 1");
  } else if (entry.key == "summary") {
    machine.summary = entry.text();
  } else if (entry.key == "fitted-to") {
    machine.fitted_to = entry.texts();
  } else if (entry.key == "basis") {
    machine.basis = lower_case(trim(entry.text()));
    if (std::ranges::count(bases, machine.basis) == 0) entry.refuse("expected " + join(bases));
  } else {
    std::vector<std::string> known = names_of(keys);
    known.insert(known.end(), {"format", "summary", "basis", "fitted-to"});
    entry.refuse_unknown(known);
  }
}

std::string toml_string(const std::string& text) {
  std::ostringstream spelt;
  spelt << toml::toml_formatter(toml::value(text), toml::format_flags::none);
  return spelt.str();
}

}  // namespace

std::span<const MachineKey> machine_keys() { return keys; }

std::string Machine::accuracy() const {
  if (basis == "calibrated") return "calibrated on a few timings; its error is not measured";
  if (basis != "fitted") return "an unchecked estimate";
  return "fitted to published microbenchmarks";
}

Machine load_machine(const std::string& name) {
  const std::vector<std::string> presets = data_file_names("machines");
  const std::string word = lower_case(trim(name));
  const bool is_preset = std::ranges::count(presets, word) != 0;
  if (std::error_code ignored; !is_preset && !fs::exists(name, ignored)) {
    throw UserError("machine: '{}' is neither a preset nor a file{} (see 'shmlab list machines')",
                    name, suggestion(word, presets));
  }
  Machine machine = {.name = is_preset ? word : name};
  const toml::table table =
      read_toml_file(is_preset ? fmt::format("{}/{}.toml", data_folder("machines"), word) : name);
  for (const TomlEntry& entry : entries_of(table)) apply(machine, entry);
  validate(machine);
  return machine;
}

void validate(const Machine& machine) {
  for (const MachineKey& key : keys) {
    const double value = machine.*key.member;
    if (value == 0 && key.min > 0) throw UserError("{}: {} is missing", machine.name, key.name);
    try {
      check_value(key, value);
    } catch (const UserError& error) {
      throw UserError("{}: {}: {}", machine.name, key.name, error.what());
    }
  }
  if (!std::has_single_bit(static_cast<uint32_t>(machine.line_bytes))) {
    throw UserError("{}: line-bytes must be a power of two", machine.name);
  }
  if (machine.cluster_count() > Machine::clusters_max) {
    throw UserError("{}: {} clusters are above the limit of {}", machine.name,
                    machine.cluster_count(), Machine::clusters_max);
  }
  if (machine.cpu_count() > Machine::cpus_max) {
    throw UserError("{}: {} CPUs are above the limit of {}", machine.name, machine.cpu_count(),
                    Machine::cpus_max);
  }
}

std::string to_toml(const Machine& machine) {
  std::string text = fmt::format("format = 1\nsummary = {}\nbasis = {}\n",
                                 toml_string(machine.summary), toml_string(machine.basis));
  std::vector<std::string> benchmarks = machine.fitted_to;
  std::ranges::transform(benchmarks, benchmarks.begin(), toml_string);
  if (!benchmarks.empty()) text += fmt::format("fitted-to = [{}]\n", join(benchmarks));
  for (const MachineKey& key : keys) {
    const double value = machine.*key.member;
    const bool starts_group =
        key.member == &Machine::sockets || key.member == &Machine::handover_sibling_ns ||
        key.member == &Machine::access_ns || key.member == &Machine::queued_share ||
        key.member == &Machine::system_call_ns;
    if (starts_group) text += "\n";
    if (key.kind == flag) {
      text += fmt::format("{} = {}\n", key.name, value != 0);
    } else if (value != 0 || Machine{}.*key.member != 0) {
      text += value >= 100 ? fmt::format("{} = {:.0f}\n", key.name, value)
                           : fmt::format("{} = {:.3g}\n", key.name, value);
    }
  }
  return text;
}

}  // namespace shmlab
