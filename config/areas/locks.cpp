#include "config/areas/areas.hpp"
#include "config/settings/resolve.hpp"

namespace shmlab {
namespace {

std::vector<Setting> lock_settings() {
  return {
      {.name = "spinlock",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "ttas",
       .help = "every spinlock in the segment"},
      {.name = "lwlock",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "atomic",
       .help = "every LWLock in the segment"},
      {.name = "procarray",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "dense",
       .help = "how snapshots are taken and transactions end"},
      {.name = "latch",
       .type = Type::strategy,
       .scope = Scope::segment,
       .fallback = "maybe-sleeping",
       .help = "how one process wakes another"},
      {.name = "counter",
       .type = Type::strategy,
       .fallback = "add",
       .help = "how a shared counter is raised"},
      {.name = "locks",
       .type = Type::count,
       .fallback = "1",
       .min = "1",
       .max = "65536",
       .help = "test locks; each operation picks one at random"},
      {.name = "shared",
       .type = Type::percent,
       .fallback = "90",
       .help = "share of acquisitions in shared mode"},
      {.name = "conditional",
       .type = Type::percent,
       .fallback = "0",
       .help = "share of acquisitions that give up on a busy lock; half of such writers first wait "
               "until it is free"},
      {.name = "hold",
       .type = Type::time,
       .fallback = "50ns",
       .max = "1min",
       .help = "work done while holding the lock"},
      {.name = "lines",
       .type = Type::count,
       .fallback = "1",
       .max = "256",
       .help = "cache lines touched while holding; with 0, two words beside the lock"},
      {.name = "writes",
       .type = Type::percent,
       .fallback = "0",
       .help = "share of operations that write; some workloads have their own default"},
      {.name = "idle",
       .type = Type::count,
       .fallback = "0",
       .max = "16384",
       .help = "connected, idle backends, which every snapshot scans"},
  };
}

void spin_defaults(Draft& draft) {
  if (!draft.checking()) return;
  draft.suggest("ops", "3");
  draft.suggest("conditional", "30");
  draft.drop("hold", "under the checker");
}

void lock_defaults(Draft& draft) {
  spin_defaults(draft);
  if (draft.checking()) draft.suggest("shared", "50");
}

void snapshot_defaults(Draft& draft) {
  if (!draft.checking()) return;
  draft.suggest("ops", "3");
  draft.suggest("writes", "70");
  draft.suggest("idle", "1");
}

std::vector<Role> snapshot_roles(const Settings& settings) {
  return {{"client", RoleKind::client, settings.integer("clients")},
          {"idle", RoleKind::idle, settings.integer("idle")}};
}

}  // namespace

Area locks_area() {
  return {
      .title = "Locks and snapshots",
      .settings = lock_settings(),
      .workloads = {
          {.name = "lock",
           .summary = "take an LWLock, shared or exclusive, hold it and release it",
           .operation = "acquisition",
           .parts = {"test-lwlocks"},
           .settings = lwlock_settings + Names{"locks", "shared", "conditional", "hold", "lines"},
           .defaults = lock_defaults},
          {.name = "spin",
           .summary = "take a spinlock, hold it and release it",
           .operation = "acquisition",
           .parts = {"test-spinlocks"},
           .settings = {"spinlock", "locks", "conditional", "hold", "lines"},
           .defaults = spin_defaults},
          {.name = "counter",
           .summary = "raise one shared counter",
           .operation = "increment",
           .settings = {"counter", "spinlock"}},
          {.name = "snapshot",
           .summary = "take a snapshot under ProcArrayLock; writers also commit an XID",
           .operation = "transaction",
           .parts = {"procarray"},
           .settings = procarray_settings + Names{"writes"},
           .defaults = snapshot_defaults,
           .roles = snapshot_roles},
      }};
}

}  // namespace shmlab
