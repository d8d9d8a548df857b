#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

enum class AccessStrategy : uint8_t { automatic, normal, bulk_read, bulk_write, vacuum };

namespace setting {

inline constexpr PercentSetting drops(
    {.name = "drops",
     .fallback = "0",
     .help = "share of requests after which the page before is dropped, and its buffer freed"});

inline constexpr PercentSetting cleanups(
    {.name = "cleanups",
     .fallback = "0",
     .help = "share of requests that wait for a cleanup lock, as VACUUM does, and write"});

inline constexpr ChoiceSetting<AccessStrategy> access_strategy(
    {.name = "access-strategy",
     .fallback = "auto",
     .choices = "auto normal bulk-read bulk-write vacuum",
     .help = "a private ring of buffers; auto gives one to a scan of over a quarter of the pool"});

inline constexpr FlagSetting count_only(
    {.name = "count-only",
     .fallback = "off",
     .help =
         "count one client's hits and misses on a trace, taking no locks and no time for reads; "
         "on when sizing a pool"});

}  // namespace setting

// The first setting that keeps the point's replay from being only counted, or null.
const Setting* obstacle_to_counting(const Settings& settings);

std::unique_ptr<Workload> make_buffers_workload(const RunContext& context);
std::unique_ptr<Workload> make_counting_workload(const RunContext& context);

}  // namespace shmlab
