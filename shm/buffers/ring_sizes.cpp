#include "shm/buffers/ring_sizes.hpp"

#include "shm/buffers/settings.hpp"

namespace shmlab {
namespace {

constexpr PagesSetting read_ring(
    {.name = "read-ring",
     .fallback = "288",
     .min = "1",
     .max = "2097152",
     .compared_as_strategy = true,
     .help = "buffers in a bulk read's ring; above 32, at most a backend's share of the pool"});

constexpr PagesSetting vacuum_ring({.name = "vacuum-ring",
                                    .fallback = "256",
                                    .min = "1",
                                    .max = "2097152",
                                    .compared_as_strategy = true,
                                    .help = "buffers in vacuum's ring, or their size"});

// With max_connections at its default, or as high as the run needs.
uint32_t pin_limit(const Settings& settings) {
  constexpr uint32_t default_connections = 100;
  constexpr uint32_t other_processes = 74;
  return settings[setting::buffers] /
         (std::max(settings[setting::clients], default_connections) + other_processes);
}

}  // namespace

uint32_t ring_size_wanted(const Settings& settings, BufferRing::Kind kind) {
  constexpr uint32_t bulk_write_size = 2048;
  if (kind == BufferRing::Kind::bulk_write) return bulk_write_size;
  if (kind == BufferRing::Kind::vacuum) return settings[vacuum_ring];
  return std::min(settings[read_ring], std::max(pin_limit(settings), 32U));
}

const Module ring_module = {.title = pool_title,
                            .settings = {&read_ring, &vacuum_ring},
                            .releases = {{"9.3", &read_ring, "32"},
                                         {"18", &read_ring, "288"},
                                         {"9.3", &vacuum_ring, "32"},
                                         {"17", &vacuum_ring, "256"}}};

}  // namespace shmlab
