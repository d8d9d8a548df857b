#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr PagesSetting buffers(
    {.name = "buffers",
     .in_postgres = "shared_buffers",
     .scope = Scope::segment,
     .fallback = "16384",
     .min = "1",
     .max = "67108864",
     .help = "buffers in the pool, or its size as in shared_buffers"});

inline constexpr StrategySetting policy({.name = "policy",
                                         .scope = Scope::segment,
                                         .fallback = "clock",
                                         .help = "which page a miss evicts"});

inline constexpr StrategySetting header(
    {.name = "header",
     .scope = Scope::segment,
     .fallback = "atomic",
     .help = "what guards a buffer's pins, usage count and flags"});

inline constexpr StrategySetting mapping({.name = "mapping",
                                          .scope = Scope::segment,
                                          .fallback = "partitioned",
                                          .help = "the table from pages to buffers"});

inline constexpr CountSetting partitions({.name = "partitions",
                                          .in_postgres = "NUM_BUFFER_PARTITIONS",
                                          .scope = Scope::segment,
                                          .fallback = "128",
                                          .min = "1",
                                          .max = "65536",
                                          .compared_as_strategy = true,
                                          .help = "locks of the partitioned mapping table"});

inline constexpr CountSetting hash_freelists(
    {.name = "hash-freelists",
     .scope = Scope::segment,
     .fallback = "32",
     .min = "1",
     .max = "4096",
     .compared_as_strategy = true,
     .help = "its lists of unused entries, each with a spinlock"});

inline constexpr StrategySetting alloc({.name = "alloc",
                                        .scope = Scope::segment,
                                        .fallback = "victim-first",
                                        .help = "the order of the steps in a miss"});

inline constexpr StrategySetting sweep({.name = "sweep",
                                        .scope = Scope::segment,
                                        .fallback = "atomic",
                                        .help = "how the clock hand moves"});

inline constexpr CountSetting sweep_batch(
    {.name = "sweep-batch",
     .scope = Scope::segment,
     .fallback = "32",
     .min = "1",
     .max = "65536",
     .compared_as_strategy = true,
     .help = "positions that the batched sweep takes at once"});

inline constexpr CountSetting sweep_partitions({.name = "sweep-partitions",
                                                .scope = Scope::segment,
                                                .fallback = "4",
                                                .min = "1",
                                                .max = "256",
                                                .compared_as_strategy = true,
                                                .help = "hands of the partitioned sweep"});

inline constexpr CountSetting hand_start(
    {.name = "hand-start",
     .scope = Scope::segment,
     .fallback = "0",
     .max = "4294967295",
     .help = "ticks that the hand starts with; near the limit, a run carries it across 2^32"});

inline constexpr StrategySetting freelist({.name = "freelist",
                                           .scope = Scope::segment,
                                           .fallback = "spinlock",
                                           .help = "the list of unused buffers"});

inline constexpr StrategySetting bgwriter(
    {.name = "bgwriter",
     .scope = Scope::segment,
     .fallback = "on",
     .help = "the background processes that prepare victims"});

// The rest are for the pool's users to list.

inline constexpr PagesSetting pages(
    {.name = "pages",
     .fallback = "65536",
     .min = "1",
     .max = "4000000000",
     .help = "pages in the table, or its size; some workloads have their own default"});

inline constexpr TimeSetting read_time(
    {.name = "read-time",
     .fallback = "2600ns",
     .max = "1s",
     .help = "to read a page: CPU time up to 20us, a sleep above that; 0 with a trace"});

inline constexpr TimeSetting write_time(
    {.name = "write-time",
     .fallback = "10us",
     .max = "1s",
     .help = "to write a page; some workloads have their own default"});

}  // namespace setting

constexpr std::string_view pool_title = "Buffer pool";

extern const Module buffer_pool_module;

}  // namespace shmlab
