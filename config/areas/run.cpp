#include "config/areas/areas.hpp"
#include "config/base/errors.hpp"
#include "config/base/text.hpp"
#include "config/settings/releases.hpp"
#include "config/settings/settings.hpp"

namespace shmlab {

namespace {

void validate_placement(const Settings& settings) {
  const std::string numa = settings.text("numa");
  const bool is_node = numa.size() <= 4 && numa.find_first_not_of("0123456789") == numa.npos;
  const std::vector<std::string> policies = {"local", "interleave"};
  if (is_node || numa == policies[0] || numa == policies[1]) return;
  throw UserError("numa: unknown value '{}'{} (values: local, interleave, or a node's number)",
                  numa, suggestion(numa, policies));
}

std::vector<Setting> length_settings() {
  return {
      {.name = "clients",
       .type = Type::count,
       .fallback = "2",
       .min = "1",
       .max = "4096",
       .help = "client processes"},
      {.name = "duration",
       .type = Type::time,
       .fallback = "200ms",
       .min = "1us",
       .max = "24h",
       .help = "measured time of each trial"},
      {.name = "ops",
       .type = Type::count,
       .min = "1",
       .max = "1000000000000",
       .help = "operations per client, instead of a duration"},
      {.name = "warmup",
       .type = Type::time,
       .fallback = "50ms",
       .max = "1h",
       .help = "unmeasured time before each trial; 0 with ops or a trace"},
      {.name = "repeat",
       .type = Type::count,
       .fallback = "7",
       .min = "1",
       .max = "1000",
       .help = "trials of each point; 1 on the model and with attach"},
      {.name = "seed",
       .type = Type::count,
       .fallback = "1",
       .max = "9007199254740991",
       .help = "seed of all random choices"},
  };
}

std::vector<Setting> condition_settings() {
  return {
      {.name = "think",
       .type = Type::time,
       .fallback = "200ns",
       .max = "1min",
       .help = "private work per operation; some workloads have their own default"},
      {.name = "rate",
       .type = Type::number,
       .min = "0.01",
       .max = "1000000000",
       .help = "operations a second over all clients, open loop; unset means flat out"},
      {.name = "stall",
       .type = Type::time,
       .min = "1us",
       .max = "1min",
       .help = "pause clients for this long at random points, locks held; 1ms with stalls"},
      {.name = "stalls",
       .type = Type::number,
       .max = "10000",
       .help = "such pauses a second in each client; 10 with stall"},
      {.name = "machine",
       .type = Type::file,
       .fallback = "native",
       .help = "native, or a preset or machine file to predict for"},
      {.name = "postgres",
       .type = Type::choice,
       .choices = release_names(),
       .compared_as_strategy = true,
       .help = "every strategy as in that release, or the best found; other settings override it"},
      {.name = "max-backends",
       .type = Type::count,
       .scope = Scope::segment,
       .min = "1",
       .max = "32768",
       .help = "process slots: 2048 in a daemon, otherwise as many as the run needs"},
  };
}

}  // namespace

Names common_settings(Engine engine) {
  const Names always = {"postgres", "clients", "ops", "seed", "padding"};
  if (engine == Engine::checker) return always + check_settings;
  const Names timed = always + Names{"duration", "warmup", "repeat", "think", "rate",
                                     "machine",  "pin",    "stall",  "stalls"};
  return engine == Engine::model ? timed : timed + Names{"numa", "huge-pages"};
}

Area run_area() {
  Area area = {.title = "Every run", .settings = length_settings()};
  for (Setting& setting : condition_settings()) area.settings.push_back(std::move(setting));
  return area;
}

Area placement_area() {
  return {
      .title = "Placement",
      .settings =
          {
              {.name = "pin",
               .type = Type::choice,
               .fallback = "none",
               .choices = {"none", "compact", "scatter"},
               .help = "bind each process to a CPU, filling cores and sockets in turn or spreading "
                       "over them"},
              {.name = "numa",
               .type = Type::text,
               .scope = Scope::segment,
               .fallback = "local",
               .help = "where the segment's memory goes: local, interleave, or a node's number"},
              {.name = "huge-pages",
               .type = Type::choice,
               .scope = Scope::segment,
               .fallback = "try",
               .choices = {"try", "on", "off"},
               .help = "back the segment with huge pages"},
              {.name = "padding",
               .type = Type::size,
               .scope = Scope::segment,
               .fallback = "128",
               .max = "4kB",
               .help = "each free-standing lock takes a multiple of this; 0 packs them"},
          },
      .validate_segment = validate_placement};
}

}  // namespace shmlab
