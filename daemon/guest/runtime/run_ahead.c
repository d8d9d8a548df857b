// Which atomic operations a guest may do at once, ahead of their virtual time. A hand-over costs
// far more than all else, and the model still times every operation; what is lost is only that
// another guest would have seen the word's value in between. That cannot matter in two cases:
//
// 1. No other guest has used the word lately.
// 2. The word only counts, as a reference count or a lock's readers do: all who use it add one and
//    later take it away, and none of them waits. Code is known to count once one of its increments
//    has come on top of another, and a decrement has followed. That excludes a lock, which
//    never goes past one, and a ticket, which never comes down. Any other change of the word, and
//    any wait after a look at it, shows that it guards something.
#include "daemon/guest/runtime/runtime.h"

static const uint32_t shared_for_us = 1000;
static const uint32_t guarded_for_us = 16000;

static uint64_t mixed(uint64_t value) { return value * 0x9e3779b97f4a7c15 >> 32; }
static uint32_t now_us(void) { return (uint32_t)(self.box->now / 1000); }

// Times wrap, and guests' clocks differ a little.
static bool is_before(uint32_t until, uint32_t length) { return until - now_us() <= 2 * length; }

static struct GuestWord* record_of(uint64_t address) {
  return &world->words[mixed(address) % guest_words_max];
}
static bool is_about(const struct GuestWord* record, uint64_t address) {
  return record->tag == (uint32_t)address;
}

struct GuestSite* site_at(uint64_t site) { return &world->sites[mixed(site) % guest_sites_max]; }

bool is_quiet(uint64_t address) {
  struct GuestWord* const record = record_of(address);
  const uint32_t now = now_us();
  if (!is_about(record, address)) {
    // A word that finds its place held by a busy one takes its turns.
    if (record->tag != 0 && is_before(record->shared_until, shared_for_us)) return false;
    *record = (struct GuestWord){.tag = (uint32_t)address,
                                 .user = (uint16_t)self.number,
                                 .shared_until = now - 4 * shared_for_us,
                                 .guarded_until = now - 4 * guarded_for_us};
  }
  if (record->user != self.number && is_before(record->used_at + shared_for_us, shared_for_us)) {
    record->shared_until = now + shared_for_us;
  }
  record->user = (uint16_t)self.number;
  record->used_at = now;
  return world->pace != pace_lockstep && !is_before(record->shared_until, shared_for_us);
}

bool only_counts(uint64_t address, int64_t step, uint64_t site) {
  const struct GuestWord* const record = record_of(address);
  if (world->pace != pace_full || !is_about(record, address)) return false;
  if (is_before(record->guarded_until, guarded_for_us)) return false;
  return step == 1 ? site_at(site)->counts : step == -1 && record->counted;
}

void note_guarding(uint64_t address) {
  struct GuestWord* const record = record_of(address);
  if (!is_about(record, address)) return;
  record->guarded_until = now_us() + guarded_for_us;
  record->last_step = 0;
  record->stacked_site = 0;
}

void note_change(uint64_t address, int64_t step, uint64_t site) {
  struct GuestWord* const record = record_of(address);
  if (step != 1 && step != -1) return note_guarding(address);
  if (!is_about(record, address)) return;
  if (step == 1) {
    record->counted = site_at(site)->counts;
    if (record->last_step == 1) record->stacked_site = 1 + (uint32_t)(site_at(site) - world->sites);
  } else if (record->stacked_site != 0) {
    world->sites[record->stacked_site - 1].counts = true;
    record->stacked_site = 0;
  }
  record->last_step = (int8_t)step;
}
