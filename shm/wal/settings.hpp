#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting wal_insert({.name = "wal-insert",
                                             .scope = Scope::segment,
                                             .fallback = "spinlock",
                                             .help = "how a WAL record is given its place"});

inline constexpr CountSetting wal_insert_locks(
    {.name = "wal-insert-locks",
     .in_postgres = "NUM_XLOGINSERT_LOCKS",
     .scope = Scope::segment,
     .fallback = "8",
     .min = "1",
     .max = "1024",
     .compared_as_strategy = true,
     .help = "records that can be copied at once; wal-insert single has one"});

inline constexpr StrategySetting wal_positions(
    {.name = "wal-positions",
     .scope = Scope::segment,
     .fallback = "atomic",
     .help = "how processes learn how far WAL is copied, written and flushed"});

inline constexpr PagesSetting wal_buffers(
    {.name = "wal-buffers",
     .scope = Scope::segment,
     .min = "2",
     .max = "262143",
     .compared_as_strategy = true,
     .help = "pages of WAL in memory, or their size; unset, a 32nd of buffers, from 64kB to 16MB"});

}  // namespace setting

constexpr std::string_view wal_title = "WAL";

extern const Module wal_module;

}  // namespace shmlab
