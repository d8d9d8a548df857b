#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting queue(
    {.name = "queue",
     .fallback = "lazy-send",
     .help = "how the ends of a tuple queue learn of each other's progress"});

inline constexpr StrategySetting ring_index(
    {.name = "ring-index",
     .fallback = "modulo",
     .help = "how a byte count becomes a position in the ring"});

inline constexpr StrategySetting reader({.name = "reader",
                                         .fallback = "sticky",
                                         .help = "which queue the leader reads next"});

inline constexpr SizeSetting ring(
    {.name = "ring",
     .fallback = "64kB",
     .min = "8",
     .max = "1GB",
     .help = "bytes in each ring, rounded down to a multiple of 8; PostgreSQL has 65480"});

inline constexpr SizeRangeSetting message({.name = "message",
                                           .fallback = "20",
                                           .max = "1073741823",
                                           .help = "size of a tuple, or a range such as 8-1kB; "
                                                   "clients * (ring + 2 * message) may reach 4GB"});

inline constexpr FlagSetting project(
    {.name = "project",
     .fallback = "off",
     .compared_as_strategy = true,
     .help = "the leader projects each tuple again, as up to PostgreSQL 10"});

inline constexpr FlagSetting leader(
    {.name = "leader",
     .fallback = "off",
     .help = "the leader scans too, whenever no queue has a tuple"});

inline constexpr TimeSetting leader_think({.name = "leader-think",
                                           .fallback = "0",
                                           .max = "1min",
                                           .help = "the leader's private work for each tuple"});

inline constexpr FlagSetting merge(
    {.name = "merge",
     .fallback = "off",
     .help = "Gather Merge: the leader merges the workers' ordered streams"});

inline constexpr LargeCountSetting limit(
    {.name = "limit",
     .min = "1",
     .max = "1000000000000",
     .help = "the leader detaches after this many tuples, which ends the run"});

}  // namespace setting

std::unique_ptr<Workload> make_gather_workload(const RunContext& context);

}  // namespace shmlab
