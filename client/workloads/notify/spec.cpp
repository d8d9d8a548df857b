#include "client/workloads/notify/spec.hpp"

#include "client/workloads/common/connections.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/notify/settings.hpp"

namespace shmlab {
namespace {

int64_t listener_count(const Settings& settings) {
  return int64_t{settings[setting::databases]} * settings[setting::listeners];
}

// Three entries and a filler make a page, so some transactions span two, and the queue can fill.
void notify_defaults(Draft& draft) {
  if (!draft.checking()) return;
  draft.suggest(setting::clients, "2");
  draft.suggest(setting::ops, "3");
  draft.suggest(setting::databases, "2");
  draft.suggest(setting::listeners, "2");
  draft.suggest(setting::channels, "2");
  draft.suggest(setting::payload, "2500");
  draft.suggest(setting::notifies, "2");
  draft.suggest(setting::aborts, "20");
  draft.suggest(setting::relisten, "40");
  draft.suggest(setting::queue_pages, "3");
  draft.suggest(setting::cleanup_pages, "1");
  draft.drop(setting::commit_time, "on the checker engine");
}

void validate_notify(const Settings& settings) {
  if (settings[setting::stuck] > listener_count(settings)) {
    throw UserError("stuck is {}, but databases x listeners is only {}", settings[setting::stuck],
                    listener_count(settings));
  }
}

std::vector<Role> notify_roles(const Settings& settings) {
  return {{"sender", RoleKind::client, settings[setting::clients]},
          {"listener", RoleKind::helper, listener_count(settings)},
          idle_role(settings)};
}

}  // namespace

extern const WorkloadSpec notify_workload = {
    .name = "notify",
    .summary = "commit notifications to sleeping listeners in many databases",
    .operation = "transaction",
    .columns = {"cpu/s", "wakeups/sent", "delay_ns_p99"},
    .module = {.title = notify_title,
               .uses = {&notify_queue_module},
               .settings = {&setting::databases, &setting::listeners, &setting::channels,
                            &setting::payload, &setting::notifies, &setting::aborts,
                            &setting::stuck, &setting::relisten, &setting::commit_time,
                            &setting::idle, &setting::max_backends},
               .defaults = notify_defaults,
               .validate = validate_notify},
    .roles = notify_roles,
    .make = make_notify_workload};

}  // namespace shmlab
