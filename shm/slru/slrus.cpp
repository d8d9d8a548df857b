#include "shm/slru/slrus.hpp"

#include "config/base/errors.hpp"
#include "config/settings/resolve.hpp"
#include "shm/buffers/pool_pages.hpp"
#include "shm/registry/slru.hpp"

namespace shmlab {
namespace {

// Under the checker, pages and banks are so small that a few transactions evict each other's.
constexpr uint32_t checked_xids_per_page = 2;
constexpr uint32_t checked_bank_slots = 2;
constexpr size_t page_bytes = 8192;

struct Sizes {
  uint32_t commit_log_slots;
  uint32_t subtransaction_slots;
  std::optional<uint32_t> bank_slots;
};

Sizes sizes_of(const Settings& settings) {
  return SlruRegistry::visit(settings[setting::slru], [&]<typename S>(std::type_identity<S>) {
    const uint32_t pool = pool_pages(settings);
    Sizes sizes = {settings.value_or(setting::slru_buffers, S::commit_log_slots(pool)),
                   settings.value_or(setting::slru_buffers, S::subtransaction_slots(pool))};
    if constexpr (S::has_banks) {
      sizes.bank_slots = settings.engine() == Engine::checker ? checked_bank_slots : S::bank_slots;
    }
    return sizes;
  });
}

SlruPlan commit_log_plan(const Settings& settings) {
  const Sizes sizes = sizes_of(settings);
  const uint32_t xids = settings.engine() == Engine::checker
                            ? checked_xids_per_page
                            : page_bytes * CommitLog::xids_per_byte;
  constexpr std::byte all_committed{0b01'01'01'01};
  return {.name = "Xact",
          .xids_per_page = xids,
          .page_bytes = (xids - 1) / CommitLog::xids_per_byte + 1,
          .blank = all_committed,
          .wal_positions_per_page = (xids - 1) / CommitLog::xids_per_wal_position + 1,
          .slot_count = sizes.commit_log_slots,
          .bank_slots = sizes.bank_slots.value_or(sizes.commit_log_slots)};
}

SlruPlan parents_plan(const Settings& settings) {
  const Sizes sizes = sizes_of(settings);
  const uint32_t xids =
      settings.engine() == Engine::checker ? checked_xids_per_page : page_bytes / sizeof(Xid);
  return {.name = "Subtrans",
          .xids_per_page = xids,
          .page_bytes = xids * sizeof(Xid),
          .blank = std::byte{no_xid},
          .wal_positions_per_page = 0,
          .slot_count = sizes.subtransaction_slots,
          .bank_slots = sizes.bank_slots.value_or(sizes.subtransaction_slots)};
}

void slru_defaults(Draft& draft) {
  if (!draft.checking()) return;
  const uint32_t bank_count = sizes_of(draft.settings()).bank_slots ? 2 : 1;
  draft.suggest(setting::slru_buffers, std::to_string(bank_count * checked_bank_slots));
}

void validate_slru(const Settings& settings) {
  const Sizes sizes = sizes_of(settings);
  if (sizes.commit_log_slots % sizes.bank_slots.value_or(1) == 0) return;
  throw UserError("slru-buffers: {} is not a multiple of {}, the buffers in a bank",
                  sizes.commit_log_slots, *sizes.bank_slots);
}

}  // namespace

Slrus::Slrus(Segment& segment)
    : commit_log(segment.layout(), commit_log_plan(segment.settings()), segment.procs().count()),
      parents(segment.layout(), parents_plan(segment.settings())) {}

void Slrus::initialise(const PageInput& /*input*/) {
  commit_log.slru.initialise();
  parents.slru.initialise();
}

void Slrus::check_at_rest(Violations& violations) const {
  commit_log.slru.check_at_rest(violations);
  parents.slru.check_at_rest(violations);
  if (commit_log.group_first->peek() != no_proc) {
    violations.push_back({"commit-log", "a group still waits for its statuses to be set"});
  }
}

const Module slru_module = {.title = slru_title,
                            .uses = {&wal_module},
                            .settings = {&setting::slru, &setting::slru_buffers, &setting::clog},
                            .releases = {{"9.3", &setting::slru, "single"},
                                         {"17", &setting::slru, "banks"},
                                         {"9.3", &setting::clog, "plain"},
                                         {"11", &setting::clog, "group"}},
                            .part = make_part<Slrus>,
                            .defaults = slru_defaults,
                            .validate = validate_slru};

}  // namespace shmlab
