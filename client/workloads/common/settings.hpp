// Settings that several workloads list.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

enum class DriverPlace : uint8_t { local, remote };

namespace setting {

inline constexpr PercentSetting conditional(
    {.name = "conditional",
     .fallback = "0",
     .help = "share of acquisitions that give up on a busy lock; half of such writers first wait "
             "until it is free"});

inline constexpr TimeSetting hold({.name = "hold",
                                   .fallback = "50ns",
                                   .max = "1min",
                                   .help = "work done while holding the lock"});

inline constexpr PercentSetting writes(
    {.name = "writes",
     .fallback = "0",
     .help = "share of operations that write; some workloads have their own default"});

inline constexpr CountSetting idle(
    {.name = "idle",
     .fallback = "0",
     .max = "16384",
     .help = "connected, idle backends, which every snapshot scans"});

inline constexpr TimeSetting commit_time(
    {.name = "commit-time",
     .fallback = "0",
     .max = "1s",
     .help = "to flush WAL at commit; some workloads have their own default"});

inline constexpr CountSetting relations(
    {.name = "relations",
     .fallback = "2",
     .min = "2",
     .max = "8192",
     .help = "relation locks that each query takes: its table, and its indexes or partitions"});

inline constexpr CountSetting savepoints(
    {.name = "savepoints",
     .fallback = "0",
     .max = "10000",
     .help = "subtransactions with an XID in each transaction that writes; over 64 overflow"});

inline constexpr ChoiceSetting<DriverPlace> drivers(
    {.name = "drivers",
     .fallback = "local",
     .choices = "local remote",
     .help = "where the application runs: a process beside each backend, or on another machine"});

inline constexpr TimeSetting round_trip(
    {.name = "round-trip",
     .fallback = "100us",
     .min = "1us",
     .max = "1s",
     .help = "of the network, for each statement of remote drivers"});

}  // namespace setting

}  // namespace shmlab
