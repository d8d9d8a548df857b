// A transaction reduced to its relation locks: weak ones on every relation, or a strong one on one.
#include "client/harness/workload.hpp"
#include "client/workloads/common/settings.hpp"
#include "client/workloads/common/tally.hpp"
#include "config/settings/resolve.hpp"
#include "shm/lmgr/user.hpp"

namespace shmlab {
namespace {

constexpr PercentSetting ddl(
    {.name = "ddl",
     .fallback = "0",
     .help = "share of transactions that lock one relation AccessExclusive"});

// Two words, which DDL raises in turn and a query must find equal.
struct alignas(cpu::line_bytes) Definition {
  cpu::Plain<uint64_t> first;
  cpu::Plain<uint64_t> second;
  SHMLAB_FIELDS(first, second)
};

class LockManagerWorkload : public Workload {
 public:
  explicit LockManagerWorkload(const RunContext& context)
      : manager_(context.segment.part<LockManager>()),
        pace_(context.pace),
        ddl_(Chance::percent(context.settings[ddl])),
        definitions_(
            context.layout.array<Definition>("Definition", context.settings[setting::relations])),
        changes_(context.layout, "DefinitionChanges") {}

  void run(Client& client, const Process& process) const override {
    LockUser user(manager_, client);
    uint64_t changes = 0;
    for (Pacer pacer(client, pace_, process.index); pacer.next();) {
      user.begin_transaction();
      if (client.random.draw(ddl_)) {
        change(user, client.random.below(relation_count()));
        ++changes;
      } else {
        query(client, user);
      }
      user.end_transaction();
    }
    changes_.add(client, changes);
  }

  void check_at_rest(Violations& violations) const override {
    uint64_t total = 0;
    for (const Definition& definition : definitions_) total += definition.second.peek();
    if (total == changes_.at_rest()) return;
    violations.push_back({"lost-update", fmt::format("{} of {} changes to relations were kept",
                                                     total, changes_.at_rest())});
  }

 private:
  RelationId relation_count() const { return static_cast<RelationId>(definitions_.size()); }

  void change(LockUser& user, RelationId relation) const {
    user.lock_relation(relation, LockMode::access_exclusive);
    Definition& definition = definitions_[relation];
    definition.first.set(definition.first.get() + 1);
    definition.second.set(definition.second.get() + 1);
  }

  // It ends as one that writes the first relation, which it must be let do ahead of waiting DDL.
  void query(Client& client, LockUser& user) const {
    for (RelationId relation = 0; relation < relation_count(); ++relation) {
      user.lock_relation(relation, LockMode::access_share);
      const uint64_t first = definitions_[relation].first.get();
      if (first != definitions_[relation].second.get()) {
        fail("mutual-exclusion", "relation {} was changed under a weak lock", relation);
      }
    }
    // As a scan's UPDATE does with an index, which DDL may have moved to the table meanwhile.
    if (client.checking() && client.random.below(2) == 0) {
      user.unlock_relation(relation_count() - 1, LockMode::access_share);
    }
    user.lock_relation(0, LockMode::row_exclusive);
  }

  const LockManager& manager_;
  Pace pace_;
  Chance ddl_;
  Array<Definition> definitions_;
  Tally changes_;
};

void lmgr_defaults(Draft& draft) {
  if (draft.checking()) {
    draft.suggest(setting::relations, "3");  // One more than fit in the slots.
    draft.suggest(ddl, "40");
  }
  suggest_lock_table_for(draft, draft.settings()[setting::relations]);
}

void validate_lmgr(const Settings& settings) {
  require_lock_table_for(settings, settings[setting::relations]);
}

}  // namespace

extern const WorkloadSpec lmgr_workload = {
    .name = "lmgr",
    .summary = "lock relations as a query does, or as DDL does",
    .operation = "transaction",
    .module = {.title = lock_manager_title,
               .uses = {&lock_manager_module},
               .settings = {&setting::relations, &ddl},
               .defaults = lmgr_defaults,
               .validate = validate_lmgr},
    .make = make_workload<LockManagerWorkload>};

}  // namespace shmlab
