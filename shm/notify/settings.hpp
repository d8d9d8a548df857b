#pragma once

#include "config/settings/module.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting notify(
    {.name = "notify",
     .scope = Scope::segment,
     .fallback = "lazy",
     .help = "whom a commit wakes, and when the queue's tail moves"});

inline constexpr StrategySetting slots(
    {.name = "slots",
     .scope = Scope::segment,
     .fallback = "list",
     .help = "how a scan finds the listeners among the backends' slots"});

inline constexpr PagesSetting queue_pages(
    {.name = "queue-pages",
     .scope = Scope::segment,
     .fallback = "16384",
     .min = "2",
     .max = "1048576",
     .help = "the most that the notify queue holds; only pages in use take memory"});

inline constexpr PagesSetting cleanup_pages(
    {.name = "cleanup-pages",
     .scope = Scope::segment,
     .fallback = "4",
     .min = "1",
     .max = "1048576",
     .help = "how far a listener may lag before it is woken to let the tail move"});

}  // namespace setting

constexpr std::string_view notify_title = "LISTEN and NOTIFY";

extern const Module notify_queue_module;

}  // namespace shmlab
