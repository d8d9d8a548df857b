#pragma once

#include "shm/buffers/settings.hpp"

namespace shmlab {

namespace setting {

inline constexpr CountSetting bgwriters(
    {.name = "bgwriters",
     .scope = Scope::segment,
     .fallback = "1",
     .min = "1",
     .max = "64",
     .compared_as_strategy = true,
     .help = "background writers, which divide the pool among them"});

inline constexpr TimeSetting bgwriter_delay({.name = "bgwriter-delay",
                                             .scope = Scope::segment,
                                             .fallback = "200ms",
                                             .min = "100us",
                                             .max = "10s",
                                             .help = "between a bgwriter's rounds"});

inline constexpr CountSetting bgwriter_pages(
    {.name = "bgwriter-pages",
     .scope = Scope::segment,
     .fallback = "100",
     .max = "1000000000",
     .help = "most pages that a bgwriter writes in a round"});

inline constexpr TimeSetting checkpoint_interval(
    {.name = "checkpoint-interval",
     .scope = Scope::segment,
     .fallback = "0",
     .max = "24h",
     .spans_operations = true,
     .help = "between the starts of checkpoints; 0 runs no checkpointer"});

inline constexpr FlagSetting prewarm(
    {.name = "prewarm",
     .fallback = "on",
     .help = "start with the pool as a long run would leave it; off for buffers with ops"});

}  // namespace setting

// For a PoolWorkload: the pool with its background processes, first contents and I/O times.
extern const Module pool_workload_module;

// Throws UserError unless the pool has a buffer for every pin that can be held at once.
void require_buffers_for(const Settings& settings, uint32_t pins_each, bool dirties_pages);

// Throws if the policy is `optimal` and what it needs does not hold.
void require_of_optimal(const Settings& settings, bool holds, std::string_view otherwise);

void run_bgwriter(const Segment& segment, Client& client, const Process& process);
void run_reclaimer(const Segment& segment, Client& client, const Process& process);
void run_checkpointer(const Segment& segment, Client& client, const Process& process);

}  // namespace shmlab
