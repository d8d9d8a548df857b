#include "config/areas/areas.hpp"

namespace shmlab {

Area command_area() {
  return {
      .title = "Commands",
      .settings = {
          {.name = "format",
           .type = Type::choice,
           .scope = Scope::command,
           .fallback = "table",
           .choices = {"table", "json", "csv", "markdown", "html"},
           .help = "what goes to standard output"},
          {.name = "output",
           .type = Type::file,
           .scope = Scope::command,
           .help = "also save the result, in the format of this file's extension"},
          {.name = "rank",
           .type = Type::text,
           .scope = Scope::command,
           .help = "the metric that verdicts judge: throughput, or CPU time with rate"},
          {.name = "columns",
           .type = Type::text,
           .scope = Scope::command,
           .help = "the metrics that a comparison's table shows, such as p99,wakeups/op"},
          {.name = "shard",
           .type = Type::text,
           .scope = Scope::command,
           .help = "I/N: run only part I of N, from 1; 'shmlab report' joins the parts"},
          {.name = "baseline",
           .type = Type::file,
           .scope = Scope::command,
           .help = "an older result for 'shmlab report' to judge against; a regression exits 1"},
          {.name = "timeline",
           .type = Type::file,
           .scope = Scope::command,
           .help = "save the waits, holds and wake-ups of one more trial as Chrome trace JSON"},
          {.name = "latency",
           .type = Type::file,
           .scope = Scope::command,
           .help = "a CSV from core-to-core-latency, to calibrate from instead of this host"},
          {.name = "socket",
           .type = Type::file,
           .scope = Scope::command,
           .help = "the daemon's control socket; by default a path of the user's own"},
      }};
}

}  // namespace shmlab
