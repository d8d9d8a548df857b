#include "config/areas/areas.hpp"

namespace shmlab {
namespace {

std::vector<Setting> request_settings() {
  return {
      {.name = "pages",
       .type = Type::pages,
       .fallback = "65536",
       .min = "1",
       .max = "4000000000",
       .help = "pages in the table, or its size; some workloads have their own default"},
      {.name = "pattern",
       .type = Type::choice,
       .fallback = "uniform",
       .choices = {"uniform", "zipf", "hot", "scan"},
       .help =
           "which pages are asked for: any, by Zipf's law, always the same one, or each in turn"},
      {.name = "skew",
       .type = Type::number,
       .fallback = "1",
       .max = "10",
       .help = "exponent of the zipf pattern; 0 is uniform"},
      {.name = "trace", .type = Type::file, .help = "page requests to replay; - is standard input"},
      {.name = "trace-column",
       .type = Type::text,
       .help = "the column of a CSV trace that holds the page, by name or by number from 1"},
      {.name = "trace-format",
       .type = Type::choice,
       .fallback = "auto",
       .choices = {"auto", "text", "csv", "lis", "oracle-general", "waldump"},
       .help = "the layout of the trace"},
      {.name = "preload",
       .type = Type::file,
       .help = "a pg_buffercache CSV to fill the pool from, with usage counts and dirty flags"},
  };
}

std::vector<Setting> io_settings() {
  return {
      {.name = "read-time",
       .type = Type::time,
       .fallback = "2600ns",
       .max = "1s",
       .help = "to read a page: CPU time up to 20us, a sleep above that; 0 with a trace"},
      {.name = "write-time",
       .type = Type::time,
       .fallback = "10us",
       .max = "1s",
       .help = "to write a page; some workloads have their own default"},
      {.name = "commit-time",
       .type = Type::time,
       .fallback = "0",
       .max = "1s",
       .help = "to flush WAL at commit; some workloads have their own default"},
  };
}

}  // namespace

Area buffers_area() {
  Area area = {.title = "Buffer pool"};
  for (const auto& group : {request_settings(), io_settings()}) {
    area.settings.insert(area.settings.end(), group.begin(), group.end());
  }
  return area;
}

}  // namespace shmlab
