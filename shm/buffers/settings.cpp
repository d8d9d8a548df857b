#include "shm/buffers/settings.hpp"

#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/buffers/pool.hpp"

namespace shmlab {
namespace {

bool has_clock(const Settings& settings) {
  return !settings.has(setting::policy) || settings.is(setting::policy, "clock");
}

void pool_defaults(Draft& draft) {
  if (!has_clock(draft.settings())) {
    for (const Setting* each : SettingList{&setting::sweep, &setting::sweep_batch,
                                           &setting::sweep_partitions, &setting::freelist}) {
      draft.drop(*each, "without --policy clock");
    }
  }
  if (!draft.checking()) return;
  for (const Setting* count : {&setting::partitions, &setting::hash_freelists,
                               &setting::sweep_batch, &setting::sweep_partitions}) {
    draft.suggest(*count, "2");
  }
}

void validate_pool(const Settings& settings) {
  if (settings.is(setting::bgwriter, "reclaimer") && !has_clock(settings)) {
    throw UserError(
        "bgwriter 'reclaimer' cannot go with policy '{}': its job is to run the clock sweep",
        settings.text(setting::policy));
  }
  if (settings.is(setting::bgwriter, "reclaimer") && settings.is(setting::freelist, "none")) {
    throw UserError(
        "bgwriter 'reclaimer' cannot go with freelist 'none': its job is to fill the freelist");
  }
}

}  // namespace

const Module buffer_pool_module = {
    .title = pool_title,
    .uses = {&lwlock_module, &latch_module},
    .settings = {&setting::buffers, &setting::policy, &setting::header, &setting::mapping,
                 &setting::partitions, &setting::hash_freelists, &setting::alloc, &setting::sweep,
                 &setting::sweep_batch, &setting::sweep_partitions, &setting::hand_start,
                 &setting::freelist, &setting::bgwriter},
    .releases = {{"9.3", &setting::header, "spinlock"},
                 {"9.6", &setting::header, "atomic"},
                 {"19", &setting::header, "combined"},
                 {"best", &setting::header, "distributed"},
                 {"9.3", &setting::mapping, "partitioned"},
                 {"best", &setting::mapping, "lock-free"},
                 {"9.3", &setting::partitions, "16"},
                 {"9.5", &setting::partitions, "128"},
                 {"9.3", &setting::hash_freelists, "1"},
                 {"9.6", &setting::hash_freelists, "32"},
                 {"9.3", &setting::alloc, "two-locks"},
                 {"16", &setting::alloc, "victim-first"},
                 {"9.3", &setting::sweep, "lwlock"},
                 {"9.5", &setting::sweep, "atomic"},
                 {"19", &setting::sweep, "cas"},
                 {"best", &setting::sweep, "batched"},
                 {"9.3", &setting::freelist, "spinlock"},
                 {"19", &setting::freelist, "none"},
                 {"9.3", &setting::bgwriter, "on"}},
    .part = make_part<BufferPool>,
    .defaults = pool_defaults,
    .validate = validate_pool};

}  // namespace shmlab
