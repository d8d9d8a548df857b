#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr CountSetting databases(
    {.name = "databases",
     .fallback = "4",
     .min = "1",
     .max = "16384",
     .help = "databases; each transaction notifies in one, picked at random"});

inline constexpr CountSetting listeners({.name = "listeners",
                                         .fallback = "2",
                                         .max = "16384",
                                         .help = "listener processes in each database"});

inline constexpr CountSetting channels(
    {.name = "channels",
     .fallback = "1",
     .min = "1",
     .max = "1024",
     .help = "channels in each database; its listeners take one each, in turn"});

inline constexpr SizeSetting payload({.name = "payload",
                                      .fallback = "0",
                                      .max = "7999",
                                      .help = "size of each notification's payload"});

inline constexpr CountSetting notifies(
    {.name = "notifies",
     .fallback = "1",
     .min = "1",
     .max = "64",
     .help = "NOTIFY commands in each transaction, each on a random channel"});

inline constexpr PercentSetting aborts(
    {.name = "aborts",
     .fallback = "0",
     .help = "share of transactions that abort after queueing their notifications"});

inline constexpr CountSetting stuck(
    {.name = "stuck",
     .fallback = "0",
     .max = "16384",
     .help = "listeners that sit in a transaction, and read nothing until the run ends"});

inline constexpr PercentSetting relisten(
    {.name = "relisten",
     .fallback = "0",
     .help = "chance that a listener, after a delivery, does UNLISTEN and a new LISTEN"});

}  // namespace setting

std::unique_ptr<Workload> make_notify_workload(const RunContext& context);

}  // namespace shmlab
