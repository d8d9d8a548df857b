#include "daemon/model/steady_state.hpp"

#include <algorithm>

namespace shmlab::sim {
namespace {

constexpr double ops_per_client = 6;
constexpr double stalls_min = 40;
constexpr double slices_min = 4;
constexpr double error_max = 0.04;
constexpr double drift_ignored = 0.02;
constexpr Nanoseconds nap_required_max = millisecond;  // The first sleep of a spinlock's back-off.

// What a window has seen too little of, and how long it would have to be.
struct Shortfall {
  double needed_ns = 0;
  const char* of = "";
};

// A steady start proves little, so a window must also be long enough for rare events.
Shortfall shortfall(const Rhythm& rhythm, const WindowSoFar& window) {
  const auto length = static_cast<double>(window.length);
  Shortfall worst;
  const auto require = [&](double needed_ns, const char* of) {
    if (needed_ns > std::max(length, worst.needed_ns)) worst = {needed_ns, of};
  };
  const double ops_min = ops_per_client * rhythm.turn_takers;
  require(length * ops_min / std::max(static_cast<double>(window.ops), 1.0), "operations");
  require(2 * static_cast<double>(std::min(window.longest_nap, nap_required_max)),
          "of the processes' timed sleeps");
  require(stalls_min * rhythm.stall_gap_ns, "stalls");
  // Processes that sleep often never use up a slice; for them, ten turns on a CPU count as one.
  const double turns = static_cast<double>(window.switches) / rhythm.cpus;
  const auto slice = static_cast<double>(rhythm.time_slice);
  require(std::clamp(length * 10 / std::max(turns, 1e-9) * slices_min, slice, slices_min * slice),
          "time slices");
  return worst;
}

}  // namespace

Rhythm rhythm_of(const Settings& settings, const Machine& machine, size_t busy_processes) {
  const double clients = settings[setting::clients];
  Rhythm rhythm = {.turn_takers = settings.has(setting::rate) ? 1 : clients,
                   .cpus = machine.cpu_count()};
  if (const double stalls = settings.value_or(setting::stalls, 0); stalls > 0) {
    rhythm.stall_gap_ns = std::max<double>(second / stalls, settings[setting::stall]) / clients;
  }
  if (busy_processes > rhythm.cpus)
    rhythm.time_slice = static_cast<Nanoseconds>(machine.time_slice_ns);
  return rhythm;
}

bool has_settled(const Rhythm& rhythm, const WindowSoFar& window, const Batches& batches) {
  // Back-off sleeps grow for as long as they starve, and throughput follows them slowly.
  if (batches.count() < Batches::enough || window.length < 2 * window.longest_nap) return false;
  const Batches::Steadiness steadiness = batches.steadiness();
  return steadiness.error <= error_max &&
         std::abs(steadiness.drift) <= std::clamp(steadiness.error, drift_ignored, error_max) &&
         shortfall(rhythm, window).needed_ns == 0;
}

Settling settling_of(const Rhythm& rhythm, const WindowSoFar& window, const Batches& batches,
                     bool chose_its_length) {
  const Batches::Steadiness steadiness = batches.steadiness();
  const Shortfall lack = shortfall(rhythm, window);
  // Each half has half of the batches, and the two errors add in squares.
  return {.drift = steadiness.drift,
          .drift_error = std::min(2 * steadiness.error, 2.0),
          .seconds_needed = lack.needed_ns / second,
          .shortfall = lack.of,
          .chose_its_length = chose_its_length};
}

}  // namespace shmlab::sim
