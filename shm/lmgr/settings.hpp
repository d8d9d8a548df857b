#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr CountSetting fast_path_slots(
    {.name = "fast-path-slots",
     .scope = Scope::segment,
     .fallback = "64",
     .max = "16384",
     .compared_as_strategy = true,
     .help = "weak relation locks that a backend can keep to itself; above 16, a power of two"});

inline constexpr CountSetting lock_partitions(
    {.name = "lock-partitions",
     .in_postgres = "NUM_LOCK_PARTITIONS",
     .scope = Scope::segment,
     .fallback = "16",
     .min = "1",
     .max = "1024",
     .compared_as_strategy = true,
     .help = "LWLocks of the lock table; a power of two"});

inline constexpr CountSetting lock_table_size(
    {.name = "lock-table-size",
     .scope = Scope::segment,
     .fallback = "64",
     .min = "4",
     .max = "65536",
     .help =
         "room in the lock table for each backend; a run's own daemon has as much as it needs"});

inline constexpr FlagSetting lock_retake(
    {.name = "lock-retake",
     .scope = Scope::segment,
     .fallback = "off",
     .compared_as_strategy = true,
     .help = "a process that has waited for a lock takes its partition again, as up to 17"});

}  // namespace setting

constexpr std::string_view lock_manager_title = "The lock manager";

extern const Module lock_manager_module;

// For a workload whose transactions lock this many relations at once.
void suggest_lock_table_for(Draft& draft, uint32_t relation_count);
void require_lock_table_for(const Settings& settings, uint32_t relation_count);

}  // namespace shmlab
