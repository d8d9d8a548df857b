#include "shm/lmgr/lock_manager.hpp"

#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/buffers/settings.hpp"

namespace shmlab {
namespace {

// Beside its relations, a backend has at most its XID, a subtransaction's, a tuple, and the XID
// that it waits for.
uint32_t entries_for(uint32_t relation_count) { return relation_count + 4; }

// Which relations share a partition is luck that can change a result twofold, so each of the
// model's seeds draws anew, and its interval covers that.
uint32_t database_of(const Settings& settings) {
  if (settings.engine() != Engine::model) return 0;
  return static_cast<uint32_t>(Random(settings[setting::seed]).next());
}

void lock_manager_defaults(Draft& draft) {
  if (!draft.checking()) return;
  for (const Setting* count :
       {&setting::fast_path_slots, &setting::lock_partitions, &setting::hash_freelists}) {
    draft.suggest(*count, "2");
  }
}

void validate_lock_manager(const Settings& settings) {
  const uint32_t slots = settings[setting::fast_path_slots];
  if (slots > 16 && !std::has_single_bit(slots)) {
    throw UserError(
        "fast-path-slots: {} is more than one group of 16, so it must be a power of two, such as "
        "{}",
        slots, std::bit_ceil(slots));
  }
  if (const uint32_t count = settings[setting::lock_partitions]; !std::has_single_bit(count)) {
    throw UserError("lock-partitions: {} is not a power of two, such as {}", count,
                    std::bit_ceil(count));
  }
}

}  // namespace

void suggest_lock_table_for(Draft& draft, uint32_t relation_count) {
  const uint32_t needed = entries_for(relation_count);
  if (draft.checking() || needed > draft.settings()[setting::lock_table_size]) {
    draft.suggest(setting::lock_table_size, std::to_string(std::bit_ceil(needed)));
  }
}

void require_lock_table_for(const Settings& settings, uint32_t relation_count) {
  if (entries_for(relation_count) <= settings[setting::lock_table_size]) return;
  throw UserError("lock-table-size: {} is too small, since a backend of this run can hold {} locks",
                  settings[setting::lock_table_size], entries_for(relation_count));
}

LockManager::LockManager(Segment& segment)
    : database(database_of(segment.settings())),
      fast_path(segment.layout(), segment.procs().count()),
      table(segment.layout(), segment.procs().count()),
      events{segment.catalog().lock("relation"), segment.catalog().lock("tuple"),
             segment.catalog().lock("transactionid")},
      fast_path_locks(segment.catalog().counter({"fast_path_locks"})),
      table_locks(segment.catalog().counter(
          {.name = "table_locks", .better = Better::less, .shows_progress = false})),
      transfers(segment.catalog().counter({"lock_transfers", Better::less})) {}

void LockManager::initialise(const PageInput& /*input*/) { table.initialise(); }

void LockManager::check_at_rest(Violations& violations) const {
  if (table.object_count() != 0 || table.holder_count() != 0) {
    violations.push_back(
        {"lock-table", fmt::format("{} locks and {} holders are left in the lock table",
                                   table.object_count(), table.holder_count())});
  }
  if (!fast_path.at_rest()) {
    violations.push_back(
        {"lock-table", "a fast-path slot or a count of strong locks is still set"});
  }
}

void LockManager::describe(Figures& figures) const {
  figures["lock_table_objects"] = static_cast<double>(table.object_count());
}

const Module lock_manager_module = {
    .title = lock_manager_title,
    .uses = {&lwlock_module, &latch_module},
    .settings = {&setting::fast_path_slots, &setting::lock_partitions, &setting::lock_table_size,
                 &setting::lock_retake, &setting::hash_freelists},
    .releases = {{"9.3", &setting::fast_path_slots, "16"},
                 {"18", &setting::fast_path_slots, "64"},
                 {"best", &setting::fast_path_slots, "1024"},
                 {"9.3", &setting::lock_partitions, "16"},
                 {"best", &setting::lock_partitions, "128"},
                 {"9.3", &setting::lock_retake, "on"},
                 {"18", &setting::lock_retake, "off"}},
    .part = make_part<LockManager>,
    .defaults = lock_manager_defaults,
    .validate = validate_lock_manager};

}  // namespace shmlab
