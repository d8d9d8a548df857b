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
     .help = "the column of a CSV trace that holds the page, by name or by number from 1"});

inline constexpr ChoiceSetting<std::string> trace_format(
    {.name = "trace-format",
     .fallback = "auto",
     .choices = "auto text words csv lis oracle-general waldump",
     .help = "the layout of the trace"});

inline constexpr FileSetting preload(
    {.name = "preload",
     .help = "a pg_buffercache CSV to fill the pool from, with usage counts and dirty flags"});

}  // namespace setting

}  // namespace shmlab
