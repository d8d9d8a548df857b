// The settings that any workload takes.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

enum class Pin : uint8_t { none, compact, scatter };
enum class HugePages : uint8_t { if_possible, on, off };

namespace setting {

inline constexpr CountSetting clients({.name = "clients",
                                       .fallback = "2",
                                       .min = "1",
                                       .max = "4096",
                                       .always_shown = true,
                                       .help = "client processes"});

inline constexpr TimeSetting duration({.name = "duration",
                                       .fallback = "200ms",
                                       .min = "1us",
                                       .max = "24h",
                                       .always_shown = true,
                                       .spans_operations = true,
                                       .help = "measured time of each trial"});

inline constexpr LargeCountSetting ops({.name = "ops",
                                        .min = "1",
                                        .max = "1000000000000",
                                        .help = "operations per client, instead of a duration"});

inline constexpr TimeSetting warmup(
    {.name = "warmup",
     .fallback = "50ms",
     .max = "1h",
     .spans_operations = true,
     .help = "unmeasured time before each trial; 0 with ops or a trace"});

inline constexpr CountSetting repeat(
    {.name = "repeat",
     .fallback = "7",
     .min = "1",
     .max = "1000",
     .always_shown = true,
     .help = "trials of each point; 5 to 12 seeds on the model, and 1 with attach"});

inline constexpr LargeCountSetting seed({.name = "seed",
                                         .fallback = "1",
                                         .max = "9007199254740991",
                                         .help = "seed of all random choices"});

inline constexpr TimeSetting think(
    {.name = "think",
     .fallback = "200ns",
     .max = "1min",
     .always_shown = true,
     .help = "private work per operation; some workloads have their own default"});

inline constexpr NumberSetting rate(
    {.name = "rate",
     .min = "0.01",
     .max = "1000000000",
     .help = "operations a second over all clients, open loop; unset means flat out"});

inline constexpr TimeSetting stall(
    {.name = "stall",
     .min = "1us",
     .max = "1min",
     .help = "pause clients for this long at random points, locks held; 1ms with stalls"});

inline constexpr NumberSetting stalls(
    {.name = "stalls",
     .max = "10000",
     .help = "such pauses a second in each client; 10 with stall"});

inline constexpr FileSetting machine(
    {.name = "machine",
     .fallback = "native",
     .help = "native, or a preset or machine file to predict for"});

inline constexpr ChoiceSetting<std::string> postgres(
    {.name = "postgres",
     .choices = "9.3 9.4 9.5 9.6 10 11 12 13 14 15 16 17 18 19 best",
     .compared_as_strategy = true,
     .help = "every strategy as in that release, or the best found; other settings override it"});

inline constexpr CountSetting max_backends(
    {.name = "max-backends",
     .scope = Scope::segment,
     .min = "1",
     .max = "32768",
     .help = "process slots: 2048 in a daemon, otherwise as many as the run needs"});

inline constexpr ChoiceSetting<Pin> pin(
    {.name = "pin",
     .fallback = "none",
     .choices = "none compact scatter",
     .help =
         "bind each process to a CPU, filling cores and sockets in turn or spreading over them"});

inline constexpr TextSetting numa(
    {.name = "numa",
     .scope = Scope::segment,
     .fallback = "local",
     .help = "where the segment's memory goes: local, interleave, or a node's number"});

inline constexpr ChoiceSetting<HugePages> huge_pages({.name = "huge-pages",
                                                      .scope = Scope::segment,
                                                      .fallback = "try",
                                                      .choices = "try on off",
                                                      .help = "back the segment with huge pages"});

inline constexpr SizeSetting padding(
    {.name = "padding",
     .scope = Scope::segment,
     .fallback = "128",
     .max = "4kB",
     .help = "each free-standing lock takes a multiple of this; 0 packs them"});

}  // namespace setting

}  // namespace shmlab
