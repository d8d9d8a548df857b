// The settings that say how to check.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

enum class MemoryModel : uint8_t { sc, tso, weak };
enum class SearchKind : uint8_t { pct, exhaustive, complete };

namespace setting {

inline constexpr ChoiceSetting<MemoryModel> memory(
    {.name = "memory",
     .fallback = "weak",
     .choices = "sc tso weak",
     .help = "the memory model: sequential consistency, x86's store buffers, or C++'s orderings"});

inline constexpr ChoiceSetting<SearchKind> search(
    {.name = "search",
     .fallback = "pct",
     .choices = "pct exhaustive complete",
     .help = "schedules with random priorities, all within a bound on preemptions, or a proof"});

inline constexpr CountSetting schedules(
    {.name = "schedules",
     .fallback = "30000",
     .min = "1",
     .max = "1000000000",
     .help = "the most schedules to try; 1000000 if exhaustive, 100000000 if complete, 10000 a "
             "barrier with weaken"});

inline constexpr CountSetting proof_schedules(
    {.name = "proof-schedules",
     .fallback = "20000",
     .max = "1000000000",
     .help = "spent on a complete search before a random one: of the smallest configuration, and "
             "of each barrier with weaken; 0 if search is given"});

inline constexpr CountSetting preemptions(
    {.name = "preemptions",
     .fallback = "2",
     .max = "100",
     .help = "the bound of an exhaustive search; a stale read counts as one"});

inline constexpr TextSetting replay({.name = "replay",
                                     .help = "repeat the one schedule that this token names"});

inline constexpr FlagSetting weaken(
    {.name = "weaken",
     .fallback = "off",
     .help = "weaken each fence and ordering in turn, and report which are needed"});

}  // namespace setting

}  // namespace shmlab
