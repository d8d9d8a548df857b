#include "config/areas/areas.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {

void check_defaults(Draft& draft) {
  const Settings& settings = draft.settings();
  if (settings.has("replay")) {
    // A token starts with its model. The other settings of the search that found it may stay.
    const std::string token = settings.text("replay");
    for (const std::string& model : setting_named("memory").choices) {
      if (token.starts_with(model + "-")) draft.suggest("memory", model);
    }
  }
  if (draft.given("preemptions")) draft.suggest("search", "exhaustive");
  if (settings.text("search") == "exhaustive") {
    draft.suggest("schedules", "1000000");
  } else {
    draft.drop("preemptions", "with --search pct");
  }
  if (settings.flag("weaken")) draft.suggest("schedules", "10000");
}

Area check_area() {
  return {
      .title = "The checker",
      .settings = {
          {.name = "memory",
           .type = Type::choice,
           .fallback = "weak",
           .choices = {"sc", "tso", "weak"},
           .help =
               "the memory model: sequential consistency, x86's store buffers, or C++'s orderings"},
          {.name = "search",
           .type = Type::choice,
           .fallback = "pct",
           .choices = {"pct", "exhaustive"},
           .help = "schedules with random priorities, or all those within a bound on preemptions"},
          {.name = "schedules",
           .type = Type::count,
           .fallback = "30000",
           .min = "1",
           .max = "1000000000",
           .help = "the most schedules to try; 1000000 if exhaustive, 10000 a barrier with weaken"},
          {.name = "preemptions",
           .type = Type::count,
           .fallback = "2",
           .max = "100",
           .help = "the bound of an exhaustive search; a stale read counts as one"},
          {.name = "replay",
           .type = Type::text,
           .help = "repeat the one schedule that this token names"},
          {.name = "weaken",
           .type = Type::flag,
           .fallback = "off",
           .help = "weaken each fence and ordering in turn, and report which are needed"},
      }};
}

}  // namespace shmlab
