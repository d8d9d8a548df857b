#include "config/areas/buffers.hpp"

#include "config/areas/areas.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

Setting pool_strategy(std::string_view name, std::string_view fallback, std::string_view help) {
  return {.name = name,
          .type = Type::strategy,
          .scope = Scope::segment,
          .fallback = fallback,
          .help = help};
}

// A number that tunes a strategy, and is compared like one.
Setting pool_count(std::string_view name, std::string_view fallback, std::string_view max,
                   std::string_view help) {
  return {.name = name,
          .type = Type::count,
          .scope = Scope::segment,
          .fallback = fallback,
          .min = "1",
          .max = max,
          .compared_as_strategy = true,
          .help = help};
}

std::vector<Setting> replacement_settings() {
  return {
      {.name = "buffers",
       .type = Type::pages,
       .scope = Scope::segment,
       .fallback = "16384",
       .min = "1",
       .max = "67108864",
       .help = "buffers in the pool, or its size as in shared_buffers"},
      pool_strategy("header", "atomic", "what guards a buffer's pins, usage count and flags"),
      pool_strategy("mapping", "partitioned", "the table from pages to buffers"),
      pool_count("partitions", "128", "65536", "locks of the partitioned mapping table"),
      pool_count("hash-freelists", "32", "4096",
                 "its lists of unused entries, each with a spinlock"),
      pool_strategy("alloc", "victim-first", "the order of the steps in a miss"),
      pool_strategy("sweep", "atomic", "how the clock hand moves"),
      pool_count("sweep-batch", "32", "65536", "positions that the batched sweep takes at once"),
      pool_count("sweep-partitions", "4", "256", "hands of the partitioned sweep"),
      {.name = "hand-start",
       .type = Type::count,
       .scope = Scope::segment,
       .fallback = "0",
       .max = "4294967295",
       .help = "ticks that the hand starts with; near the limit, a run carries it across 2^32"},
      pool_strategy("freelist", "spinlock", "the list of unused buffers"),
  };
}

std::vector<Setting> background_settings() {
  return {
      pool_strategy("bgwriter", "on", "the background processes that prepare victims"),
      pool_count("bgwriters", "1", "64", "background writers, which divide the pool among them"),
      {.name = "bgwriter-delay",
       .type = Type::time,
       .scope = Scope::segment,
       .fallback = "200ms",
       .min = "100us",
       .max = "10s",
       .help = "between a bgwriter's rounds"},
      {.name = "bgwriter-pages",
       .type = Type::count,
       .scope = Scope::segment,
       .fallback = "100",
       .max = "1000000000",
       .help = "most pages that a bgwriter writes in a round"},
      {.name = "checkpoint-interval",
       .type = Type::time,
       .scope = Scope::segment,
       .fallback = "0",
       .max = "24h",
       .help = "between the starts of checkpoints; 0 runs no checkpointer"},
  };
}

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
      {.name = "drops",
       .type = Type::percent,
       .fallback = "0",
       .help = "share of requests after which the page before is dropped, and its buffer freed"},
      {.name = "cleanups",
       .type = Type::percent,
       .fallback = "0",
       .help = "share of requests that wait for a cleanup lock, as VACUUM does, and write"},
      {.name = "access-strategy",
       .type = Type::choice,
       .fallback = "auto",
       .choices = {"auto", "normal", "bulk-read", "bulk-write", "vacuum"},
       .help = "a private ring of buffers; auto gives one to a scan of over a quarter of the pool"},
      {.name = "prewarm",
       .type = Type::flag,
       .fallback = "on",
       .help = "start with the pool as a long run would leave it; off for buffers with ops"},
      {.name = "trace",
       .type = Type::file,
       .help =
           "page requests to replay; - is standard input. At most 4 billion requests, 1 billion "
           "distinct pages and 8MB a line"},
      {.name = "trace-column",
       .type = Type::text,
       .help = "the column of a CSV trace that holds the page, by name or by number from 1"},
      {.name = "trace-format",
       .type = Type::choice,
       .fallback = "auto",
       .choices = {"auto", "text", "words", "csv", "lis", "oracle-general", "waldump"},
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

Names names_in(const std::vector<Setting>& settings) {
  Names names;
  for (const Setting& setting : settings) names.push_back(setting.name);
  return names;
}

void validate_pool(const Settings& settings) {
  if (settings.text("bgwriter") == "reclaimer" && settings.text("freelist") == "none") {
    throw UserError(
        "bgwriter 'reclaimer' cannot go with freelist 'none': its job is to fill the freelist");
  }
}

void buffers_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  draft.suggest("hold", "0");
  if (draft.checking()) {
    draft.suggest("buffers", "3");
    draft.suggest("pages", "5");
    draft.suggest("ops", "3");
    draft.suggest("writes", "40");
    draft.suggest("drops", "40");
    draft.suggest("cleanups", "10");
    draft.drop("hold", "under the checker");
  }
  if (settings.has("ops")) draft.suggest("prewarm", "off");
  if (settings.has("trace")) {
    for (const char* name : {"pages", "pattern", "skew", "prewarm"}) {
      draft.drop(name, "together with --trace");
    }
    for (const char* name : {"think", "read-time"}) draft.suggest(name, "0");
  } else {
    for (const char* name : {"trace-column", "trace-format"}) draft.drop(name, "without --trace");
  }
  pool_defaults(draft);
}

std::vector<Role> buffers_roles(const Settings& settings) {
  return with_pool_roles({{"client", RoleKind::client, settings.integer("clients")}}, settings);
}

}  // namespace

Names pool_settings() {
  return lwlock_settings + Names{"latch"} + names_in(replacement_settings()) +
         names_in(background_settings());
}

void pool_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  if (draft.given("skew")) draft.suggest("pattern", "zipf");
  if (!draft.given("skew") && settings.text("pattern") != "zipf") draft.drop("skew", "");
  if (settings.has("preload")) draft.drop("prewarm", "together with --preload");
  if (!draft.checking()) return;
  for (const char* name : {"partitions", "hash-freelists", "sweep-batch", "sweep-partitions"}) {
    draft.suggest(name, "2");
  }
  for (const char* name : {"read-time", "write-time", "commit-time", "bgwriter-delay"}) {
    draft.drop(name, "under the checker");
  }
}

std::vector<Role> with_pool_roles(std::vector<Role> roles, const Settings& settings) {
  const std::string bgwriter = settings.text("bgwriter");
  const auto add = [&](std::string_view name, int64_t count) {
    if (count > 0) roles.push_back({name, RoleKind::background, count});
  };
  add("bgwriter", bgwriter == "off" ? 0 : settings.integer("bgwriters"));
  add("reclaimer", bgwriter == "reclaimer" ? 1 : 0);
  add("checkpointer", settings.time("checkpoint-interval") > 0 ? 1 : 0);
  return roles;
}

Area buffers_area() {
  Area area = {.title = "Buffer pool", .validate_segment = validate_pool};
  for (const auto& group :
       {replacement_settings(), background_settings(), request_settings(), io_settings()}) {
    area.settings.insert(area.settings.end(), group.begin(), group.end());
  }
  area.workloads.push_back(
      {.name = "buffers",
       .summary = "pin and lock one page of the buffer pool, from a pattern or a trace",
       .operation = "request",
       .parts = {"buffers"},
       .settings = pool_settings() + names_in(request_settings()) +
                   Names{"writes", "hold", "read-time", "write-time"},
       .defaults = buffers_defaults,
       .roles = buffers_roles,
       .finite = [](const Settings& settings) { return settings.has("trace"); }});
  return area;
}

}  // namespace shmlab
