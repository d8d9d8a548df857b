#include "config/areas/areas.hpp"
#include "config/areas/buffers.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

constexpr int64_t pages_max = 1 << 20;  // 8GB, and as much again of storage.

std::vector<Setting> hints_settings() {
  return {
      {.name = "hints",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "copy",
       .help = "how hint bits are kept from tearing a page that is being written"},
      {.name = "scan",
       .type = Type::choice,
       .fallback = "seq",
       .choices = {"seq", "index", "index-only", "unlocked"},
       .help = "one content lock for a page, one for each tuple (both index scans), or none"},
      {.name = "rows",
       .type = Type::count,
       .fallback = "226",
       .min = "1",
       .max = "226",
       .help = "tuples on each page"},
      {.name = "unhinted",
       .type = Type::percent,
       .fallback = "100",
       .help = "share of page visits that find the page without hints; with 0, hints stay set"},
      {.name = "lookup-time",
       .type = Type::time,
       .fallback = "10ns",
       .max = "1ms",
       .help = "work for each commit-log lookup, done with the page locked"},
      {.name = "flushers",
       .type = Type::count,
       .fallback = "1",
       .max = "256",
       .help = "processes that write dirty pages"},
      {.name = "io-depth",
       .type = Type::count,
       .fallback = "1",
       .min = "1",
       .max = "64",
       .help = "most writes that a flusher has in flight"},
      {.name = "bounce-buffers",
       .type = Type::pages,
       .fallback = "64",
       .min = "1",
       .max = "16384",
       .help = "copies that all flushers share, under the bounce strategy"},
  };
}

void hints_defaults(Draft& draft) {
  // With the check itself, a hinted tuple then takes nearly the 22ns of PostgreSQL 18.
  draft.suggest("think", "15ns");
  draft.suggest("pages", "256");
  draft.suggest("pattern", "scan");
  draft.suggest("write-time", "100us");
  if (draft.checking()) {
    for (const char* name :
         {"clients", "flushers", "pages", "rows", "io-depth", "bounce-buffers"}) {
      draft.suggest(name, "2");
    }
    draft.suggest("ops", "3");
    draft.suggest("pattern", "uniform");
    draft.suggest("writes", "30");
    draft.drop("lookup-time", "under the checker");
  }
  // Too large a table is for validate_hints() to refuse.
  draft.suggest("buffers", std::to_string(std::min(draft.settings().integer("pages"), pages_max)));
  pool_defaults(draft);
}

void validate_hints(const Settings& settings) {
  const int64_t pages = settings.integer("pages");
  if (pages > pages_max) {
    throw UserError("pages: hints keeps real pages in memory, and takes at most {}", pages_max);
  }
  if (pages > settings.integer("buffers")) {
    throw UserError("pages: hints keeps its table in the pool, and {} do not fit in {} buffers",
                    pages, settings.integer("buffers"));
  }
  const std::string hints = settings.text("hints");
  if (settings.text("scan") != "unlocked") return;
  const auto refuse = [&](std::string_view reason) {
    throw UserError("hints '{}' cannot go with scan 'unlocked': {}", hints, reason);
  };
  if (hints == "flush-upgrade") {
    refuse(
        "its flusher waits for the holders of the content lock, and would miss a setter with none");
  }
  if (hints.starts_with("share-exclusive")) {
    refuse("the right to set hints is a mode of the content lock, which this scan does not take");
  }
}

std::vector<Role> hints_roles(const Settings& settings) {
  return {{"client", RoleKind::client, settings.integer("clients")},
          {"flusher", RoleKind::helper, settings.integer("flushers")}};
}

}  // namespace

Area hints_area() {
  Area area = {.title = "Hint bits", .settings = hints_settings()};
  Names settings = lwlock_settings + Names{"latch", "buffers", "header", "mapping", "partitions",
                                           "pages", "pattern", "skew",   "writes",  "write-time"};
  for (const Setting& setting : area.settings) settings.push_back(setting.name);
  area.workloads.push_back(
      {.name = "hints",
       .summary = "scan a table and set hint bits, while flushers write its pages",
       .operation = "tuple",
       .parts = {"buffers", "hints"},
       .settings = settings,
       .defaults = hints_defaults,
       .validate = validate_hints,
       .roles = hints_roles});
  return area;
}

}  // namespace shmlab
