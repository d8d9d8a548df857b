#include "client/workloads/hints/spec.hpp"

#include "client/workloads/common/page_pattern.hpp"
#include "client/workloads/common/settings.hpp"
#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/hints/settings.hpp"

namespace shmlab {
namespace {

constexpr uint32_t pages_max = 1 << 20;  // 8GB, and as much again of storage.

void hints_defaults(Draft& draft) {
  // With the check itself, a hinted tuple then takes nearly the 22ns of PostgreSQL 18.
  draft.suggest(setting::think, "15ns");
  draft.suggest(setting::pages, "256");
  draft.suggest(setting::pattern, "scan");
  draft.suggest(setting::write_time, "100us");
  if (draft.checking()) {
    for (const Setting* count :
         SettingList{&setting::clients, &setting::flushers, &setting::pages, &setting::rows,
                     &setting::io_depth, &setting::bounce_buffers}) {
      draft.suggest(*count, "2");
    }
    draft.suggest(setting::ops, "3");
    draft.suggest(setting::pattern, "uniform");
    draft.suggest(setting::writes, "30");
    draft.drop(setting::lookup_time, "under the checker");
    draft.drop(setting::write_time, "under the checker");
  }
  // Too large a table is for validate_hints() to refuse.
  draft.suggest(setting::buffers,
                std::to_string(std::min(draft.settings()[setting::pages], pages_max)));
}

void validate_hints(const Settings& settings) {
  const int64_t pages = settings[setting::pages];
  if (pages > pages_max) {
    throw UserError("pages: hints keeps real pages in memory, and takes at most {}", pages_max);
  }
  if (pages > settings[setting::buffers]) {
    throw UserError("pages: hints keeps its table in the pool, and {} do not fit in {} buffers",
                    pages, settings[setting::buffers]);
  }
  const std::string_view reason = why_setters_lock(settings);
  if (settings[setting::scan] == ScanKind::unlocked && !reason.empty()) {
    throw UserError("hints '{}' cannot go with scan 'unlocked': {}", settings.text(setting::hints),
                    reason);
  }
}

std::vector<Role> hints_roles(const Settings& settings) {
  return {{"client", RoleKind::client, settings[setting::clients]},
          {.name = "flusher",
           .kind = RoleKind::helper,
           .count = settings[setting::flushers],
           .outlasts_window = true}};
}

}  // namespace

extern const WorkloadSpec hints_workload = {
    .name = "hints",
    .summary = "scan a table and set hint bits, while flushers write its pages",
    .operation = "tuple",
    .columns = {"hints_skipped/op", "flush_wait_ns_mean", "flush_wait_ns_max"},
    .module = {.title = hints_title,
               .uses = {&buffer_pages_module, &page_pattern_module},
               .settings = {&setting::scan, &setting::rows, &setting::unhinted,
                            &setting::lookup_time, &setting::flushers, &setting::io_depth,
                            &setting::bounce_buffers, &setting::pages, &setting::writes,
                            &setting::write_time},
               .defaults = hints_defaults,
               .validate = validate_hints},
    // Its table stays in the pool, so nothing is ever replaced.
    .fixed = {&setting::hash_freelists, &setting::alloc, &setting::sweep, &setting::sweep_batch,
              &setting::sweep_partitions, &setting::hand_start, &setting::freelist,
              &setting::bgwriter, &setting::policy},
    .roles = hints_roles,
    .make = make_hints_workload};

}  // namespace shmlab
