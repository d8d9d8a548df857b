// Settings that several workloads list.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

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

}  // namespace setting

}  // namespace shmlab
