// Spin loops. A hand-over for each round would cost a hundred times the round, so the model spins
// for the guest. The real loop is then shown the old value as many times, since it may be counting
// its rounds to decide when to sleep.
#include "daemon/guest/runtime/runtime.h"

struct Sight {
  uint64_t address;
  uint32_t bytes;
  uint64_t value;
};

static __thread struct Sight polled;  // The last access, if that was a volatile load.
static __thread struct Sight hidden;  // The true value, while the word shows the old one.
static __thread uint64_t rounds_left;

static void write_word(struct Sight word) {
  if (word.bytes == 1) *(volatile uint8_t*)word.address = (uint8_t)word.value;
  if (word.bytes == 2) *(volatile uint16_t*)word.address = (uint16_t)word.value;
  if (word.bytes == 4) *(volatile uint32_t*)word.address = (uint32_t)word.value;
  if (word.bytes == 8) *(volatile uint64_t*)word.address = word.value;
}

void note_polled(uint64_t address, uint32_t bytes) {
  polled = (struct Sight){address, bytes, address != 0 ? read_word(address, bytes) : 0};
}

bool is_shown_old_value(uint64_t address) { return rounds_left > 0 && address == hidden.address; }

void show_true_value(void) {
  if (rounds_left == 0) return;
  rounds_left = 0;
  write_word(hidden);
  self.work_mark = self.work_left;  // The model has charged for these rounds.
}

// Only a loop that loaded one word, and nothing else, since its last pause waits for that word.
static bool polls_one_word(void) {
  const struct GuestMailbox* const box = self.box;
  if (polled.address == 0 || box->entry_count == 0) return false;
  const struct GuestEntry* const last = &box->log[box->entry_count - 1];
  if (last->event != event_load || last->address != polled.address) return false;
  return box->entry_count == 1 ? box->request == request_spin : last[-1].event == event_pause;
}

void before_pause(struct GuestOrigin origin) {
  if (!is_timed()) return (void)hand_over(request_turn);
  if (rounds_left > 1) return (void)--rounds_left;
  if (rounds_left == 1) return show_true_value();
  note_waiting();
  const struct Sight word = polled;
  const struct GuestEntry subject = {.event = event_pause,
                                     .bytes = word.bytes,
                                     .address = word.address,
                                     .value = word.value,
                                     .origin = origin};
  if (!polls_one_word()) {
    // The guest it waits for must get a turn, whatever the loop looks at.
    enum { entries_while_spinning_max = 32 };
    log_entry(subject);
    if (self.box->entry_count > entries_while_spinning_max) hand_over(request_turn);
    return;
  }
  self.box->subject = subject;
  const uint64_t rounds = hand_over(request_spin);
  if (rounds <= 1) return;
  hidden = (struct Sight){word.address, word.bytes, read_word(word.address, word.bytes)};
  write_word(word);
  rounds_left = rounds - 1;
}
