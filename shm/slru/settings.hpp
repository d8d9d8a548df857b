#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting slru(
    {.name = "slru",
     .scope = Scope::segment,
     .fallback = "banks",
     .help = "how the caches of the commit log and of subtransactions are locked"});

inline constexpr PagesSetting slru_buffers(
    {.name = "slru-buffers",
     .in_postgres = "subtransaction_buffers",
     .scope = Scope::segment,
     .min = "2",
     .max = "131072",
     .compared_as_strategy = true,
     .help = "pages in each of those caches, or their size; unset, as PostgreSQL chooses"});

inline constexpr StrategySetting clog({.name = "clog",
                                       .scope = Scope::segment,
                                       .fallback = "group",
                                       .help = "how a commit gets into the commit log"});

}  // namespace setting

constexpr std::string_view slru_title = "SLRUs";

extern const Module slru_module;

}  // namespace shmlab
