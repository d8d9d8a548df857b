#pragma once

#include "shm/buffers/settings.hpp"

namespace shmlab {

enum class ScanKind : uint8_t { seq, index, index_only, unlocked };

namespace setting {

inline constexpr StrategySetting hints(
    {.name = "hints",
     .scope = Scope::segment,
     .fallback = "copy",
     .help = "how hint bits are kept from tearing a page that is being written"});

inline constexpr ChoiceSetting<ScanKind> scan(
    {.name = "scan",
     .fallback = "seq",
     .choices = "seq index index-only unlocked",
     .help = "one content lock for a page, one for each tuple (both index scans), or none"});

inline constexpr CountSetting rows(
    {.name = "rows", .fallback = "226", .min = "1", .max = "226", .help = "tuples on each page"});

inline constexpr PercentSetting unhinted(
    {.name = "unhinted",
     .fallback = "100",
     .help = "share of page visits that find the page without hints; with 0, hints stay set"});

inline constexpr TimeSetting lookup_time(
    {.name = "lookup-time",
     .fallback = "10ns",
     .max = "1ms",
     .help = "work for each commit-log lookup, done with the page locked"});

inline constexpr CountSetting flushers({.name = "flushers",
                                        .fallback = "1",
                                        .max = "256",
                                        .help = "processes that write dirty pages"});

inline constexpr CountSetting io_depth({.name = "io-depth",
                                        .fallback = "1",
                                        .min = "1",
                                        .max = "64",
                                        .help = "most writes that a flusher has in flight"});

inline constexpr PagesSetting bounce_buffers(
    {.name = "bounce-buffers",
     .fallback = "64",
     .min = "1",
     .max = "16384",
     .help = "copies that all flushers share, under the bounce strategy"});

}  // namespace setting

constexpr std::string_view hints_title = "Hint bits";

extern const Module buffer_pages_module;

// Why the chosen strategy's setters must hold the content lock, or nothing if they need not.
std::string_view why_setters_lock(const Settings& settings);

}  // namespace shmlab
