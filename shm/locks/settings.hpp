#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting spinlock({.name = "spinlock",
                                           .scope = Scope::segment,
                                           .fallback = "ttas",
                                           .help = "every spinlock in the segment"});

inline constexpr StrategySetting lwlock({.name = "lwlock",
                                         .scope = Scope::segment,
                                         .fallback = "atomic",
                                         .help = "every LWLock in the segment"});

inline constexpr StrategySetting latch({.name = "latch",
                                        .scope = Scope::segment,
                                        .fallback = "maybe-sleeping",
                                        .help = "how one process wakes another"});

}  // namespace setting

constexpr std::string_view locks_title = "Locks and snapshots";

extern const Module spinlock_module;
extern const Module lwlock_module;
extern const Module latch_module;

}  // namespace shmlab
