// The settings that say what to do with results.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

namespace setting {

inline constexpr ChoiceSetting<std::string> format({.name = "format",
                                                    .scope = Scope::command,
                                                    .fallback = "table",
                                                    .choices = "table json csv markdown html",
                                                    .help = "what goes to standard output"});

inline constexpr FileSetting output({.name = "output",
                                     .scope = Scope::command,
                                     .repeatable = true,
                                     .help = "also save the result or its plot, in the format of "
                                             "this file's extension; may be repeated"});

inline constexpr FlagSetting details(
    {.name = "details",
     .scope = Scope::command,
     .fallback = "off",
     .help = "after the answer, show every figure of every point"});

inline constexpr TextSetting rank(
    {.name = "rank",
     .scope = Scope::command,
     .help = "the metric that verdicts judge: throughput, or CPU time with rate"});

inline constexpr TextSetting columns(
    {.name = "columns",
     .scope = Scope::command,
     .help = "show a row for each point, with these metrics, such as p99,wakeups/op"});

inline constexpr TextSetting shard(
    {.name = "shard",
     .scope = Scope::command,
     .help = "I/N: run only part I of N, from 1; 'shmlab report' joins the parts"});

inline constexpr FileSetting baseline(
    {.name = "baseline",
     .scope = Scope::command,
     .help = "an older result for 'shmlab report' to judge against; a regression exits 1"});

inline constexpr FileSetting timeline(
    {.name = "timeline",
     .scope = Scope::command,
     .help = "save the waits, holds and wake-ups of one more trial as Chrome trace JSON"});

inline constexpr FileSetting save_trace(
    {.name = "save-trace",
     .scope = Scope::command,
     .help = "save the page requests of one more trial of a real server, for --trace"});

inline constexpr FileSetting latency(
    {.name = "latency",
     .scope = Scope::command,
     .help = "a CSV from core-to-core-latency, to calibrate from instead of this host"});

inline constexpr CountSetting sockets(
    {.name = "sockets",
     .scope = Scope::command,
     .min = "1",
     .max = "64",
     .help = "how many sockets that machine has, where its latencies cannot tell"});

inline constexpr FileSetting socket(
    {.name = "socket",
     .scope = Scope::command,
     .help = "the daemon's control socket; by default a path of the user's own"});

}  // namespace setting

}  // namespace shmlab
