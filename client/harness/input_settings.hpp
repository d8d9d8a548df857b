// The settings that name the files of a PageInput.
#pragma once

#include "config/settings/setting.hpp"

namespace shmlab {

namespace setting {

inline constexpr FileSetting trace(
    {.name = "trace",
     .help = "page requests to replay; - is standard input. At most 4 billion requests, 1 billion "
             "distinct pages and 8MB a line"});

inline constexpr TextSetting trace_column(
    {.name = "trace-column",
     .help = "the column of a CSV trace that holds the page, by name or by number from 1; A+B for "
             "several"});

inline constexpr TextSetting trace_size_column(
    {.name = "trace-size-column",
     .help = "the column with a request's bytes; trace-column then ends with an offset, and a "
             "request is split into 8kB pages"});

inline constexpr SizeSetting trace_unit({.name = "trace-unit",
                                         .fallback = "1",
                                         .min = "1",
                                         .max = "1GB",
                                         .help = "bytes in a unit of that offset, such as 512"});

inline constexpr ChoiceSetting<std::string> trace_format(
    {.name = "trace-format",
     .fallback = "auto",
     .choices = "auto text words csv lis oracle-general waldump bpftrace perf",
     .help = "the layout of the trace"});

inline constexpr FileSetting preload(
    {.name = "preload",
     .help = "a pg_buffercache CSV to fill the pool from, with usage counts and dirty flags"});

}  // namespace setting

}  // namespace shmlab
