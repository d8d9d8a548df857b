#include "config/areas/areas.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

std::vector<Setting> queue_settings() {
  return {
      {.name = "notify",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "lazy",
       .help = "whom a commit wakes, and when the queue's tail moves"},
      {.name = "slots",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "list",
       .help = "how a scan finds the listeners among the backends' slots"},
      {.name = "queue-pages",
       .type = Type::pages,
       .scope = Scope::segment,
       .fallback = "16384",
       .min = "2",
       .max = "1048576",
       .help = "the most that the notify queue holds; only pages in use take memory"},
      {.name = "cleanup-pages",
       .type = Type::pages,
       .scope = Scope::segment,
       .fallback = "4",
       .min = "1",
       .max = "1048576",
       .help = "how far a listener may lag before it is woken to let the tail move"},
  };
}

std::vector<Setting> traffic_settings() {
  return {
      {.name = "databases",
       .type = Type::count,
       .fallback = "4",
       .min = "1",
       .max = "16384",
       .help = "databases; each transaction notifies in one, picked at random"},
      {.name = "listeners",
       .type = Type::count,
       .fallback = "2",
       .max = "16384",
       .help = "listener processes in each database"},
      {.name = "channels",
       .type = Type::count,
       .fallback = "1",
       .min = "1",
       .max = "1024",
       .help = "channels in each database; its listeners take one each, in turn"},
      {.name = "payload",
       .type = Type::size,
       .fallback = "0",
       .max = "7999",
       .help = "size of each notification's payload"},
      {.name = "notifies",
       .type = Type::count,
       .fallback = "1",
       .min = "1",
       .max = "64",
       .help = "NOTIFY commands in each transaction, each on a random channel"},
      {.name = "aborts",
       .type = Type::percent,
       .fallback = "0",
       .help = "share of transactions that abort after queueing their notifications"},
      {.name = "stuck",
       .type = Type::count,
       .fallback = "0",
       .max = "16384",
       .help = "listeners that sit in a transaction, and read nothing until the run ends"},
      {.name = "relisten",
       .type = Type::percent,
       .fallback = "0",
       .help = "chance that a listener, after a delivery, does UNLISTEN and a new LISTEN"},
  };
}

int64_t listener_count(const Settings& settings) {
  return settings.integer("databases") * settings.integer("listeners");
}

// Three entries and a filler make a page, so some transactions span two, and the queue can fill.
void notify_defaults(Draft& draft) {
  if (!draft.checking()) return;
  for (const auto& [name, text] : {std::pair{"clients", "2"},
                                   {"ops", "3"},
                                   {"databases", "2"},
                                   {"listeners", "2"},
                                   {"channels", "2"},
                                   {"payload", "2500"},
                                   {"notifies", "2"},
                                   {"aborts", "20"},
                                   {"relisten", "40"},
                                   {"queue-pages", "3"},
                                   {"cleanup-pages", "1"}}) {
    draft.suggest(name, text);
  }
  draft.drop("commit-time", "on the checker engine");
}

void validate_notify(const Settings& settings) {
  if (settings.integer("stuck") > listener_count(settings)) {
    throw UserError("stuck is {}, but databases x listeners is only {}", settings.integer("stuck"),
                    listener_count(settings));
  }
}

std::vector<Role> notify_roles(const Settings& settings) {
  return {{"sender", RoleKind::client, settings.integer("clients")},
          {"listener", RoleKind::helper, listener_count(settings)},
          {"idle", RoleKind::idle, settings.integer("idle")}};
}

}  // namespace

Area notify_area() {
  Area area = {.title = "LISTEN and NOTIFY", .settings = queue_settings()};
  for (const Setting& setting : traffic_settings()) area.settings.push_back(setting);
  Names own;
  for (const Setting& setting : area.settings) own.push_back(setting.name);
  area.workloads = {
      {.name = "notify",
       .summary = "commit notifications to sleeping listeners in many databases",
       .operation = "transaction",
       .parts = {"procarray", "notify-queue"},
       .settings = own + Names{"commit-time", "max-backends", "latch"} + procarray_settings,
       .defaults = notify_defaults,
       .validate = validate_notify,
       .roles = notify_roles}};
  return area;
}

}  // namespace shmlab
