#include "daemon/guest/player.hpp"

namespace shmlab::sim {
namespace {

using Operation = Computer::Operation;
using Outcome = Computer::Outcome;

// A loop that gives up and sleeps is found to have done so only afterwards, so the model spins in
// pieces that grow with the wait.
constexpr uint32_t first_spins = 16;
constexpr uint32_t spins_max = 128;

Word word_of(const GuestEntry& entry) {
  return {reinterpret_cast<void*>(entry.address), entry.bytes};
}

uint64_t truncated(uint64_t value, uint32_t bytes) {
  return value & ~uint64_t{0} >> (64 - 8 * bytes);
}

Profile::Key key_of(const Player::Memory& guest, const GuestEntry& entry) {
  return {entry.address, std::to_array(entry.origin.code), guest.is_client};
}

}  // namespace

Player::Player(Computer& computer, const Machine& machine)
    : computer_(computer),
      access_ps_(std::llround(machine.program_access_ns * 1000)),
      copy_ns_per_byte_(machine.kernel_copy_ns_per_kb / kilobyte) {}

void Player::work(Memory& guest, uint64_t accesses) {
  guest.work_ps += accesses * access_ps_;
  computer_.compute(static_cast<Nanoseconds>(guest.work_ps / 1000));
  guest.work_ps %= 1000;
}

uint64_t Player::value_now(const GuestEntry& entry) {
  return truncated(word_of(entry).read() - counted_ahead(entry.address), entry.bytes);
}

// Code that is known to retry does so here, on the model, with no hand-over for each attempt.
bool Player::compare_exchange(Memory& guest, const GuestEntry& entry) {
  const Word word = word_of(entry);
  const bool is_alone = (entry.flags & (flag_awaited | flag_counting)) == 0;
  const bool retries = (entry.flags & flag_retried) != 0;
  const bool follows_load = guest.loaded_from == entry.address;
  uint64_t expected = retries && follows_load ? guest.loaded : truncated(entry.value, entry.bytes);
  // What the guest expected was real memory's value, which may be ahead of the model's.
  if ((entry.flags & flag_counting) != 0 && !(retries && follows_load)) expected = value_now(entry);
  while (true) {
    computer_.begin_change(word, Operation::compare_exchange);
    const uint64_t found = is_alone ? expected : value_now(entry);
    const bool swaps = std::exchange(expected, found) == found;
    computer_.end_change(word, swaps ? Outcome::changed : Outcome::failed);
    if (swaps || !retries) return swaps;
  }
}

bool Player::access(Memory& guest, const GuestEntry& entry) {
  const Word word = word_of(entry);
  const bool is_awaited = (entry.flags & flag_awaited) != 0;
  switch (static_cast<GuestEvent>(entry.event)) {
    case event_compare_exchange:
      return compare_exchange(guest, entry);
    case event_load:
      computer_.load(word, cpu::relaxed, {});
      guest.loaded_from = entry.address;
      guest.loaded = value_now(entry);
      break;
    case event_update:
      computer_.begin_change(word, Operation::update);
      computer_.end_change(word, is_awaited && (entry.flags & flag_exchanges) != 0 &&
                                         word.read() == truncated(entry.value, entry.bytes)
                                     ? Outcome::unchanged
                                     : Outcome::changed);
      break;
    case event_store:
      // Others must not see it before its line has come, and the guest cannot go on without it.
      if (is_awaited) {
        computer_.begin_change(word, Operation::store);
        computer_.end_change(word, Outcome::changed);
        break;
      }
      [[fallthrough]];
    case event_write:
      computer_.touch(word.address, entry.bytes, cpu::Access::write, {});
      break;
    case event_read:
      computer_.touch(word.address, entry.bytes, cpu::Access::read, {});
      break;
    default:
      break;
  }
  return false;
}

bool Player::play(Memory& guest, const GuestEntry& entry) {
  if (entry.event == event_fence) return computer_.fence(cpu::seq_cst, {}), false;
  if (entry.event == event_heavy_fence) return computer_.heavy_fence({}), false;
  if (entry.event == event_yield) return computer_.yield({}), false;
  if (entry.event == event_system_call) {
    return computer_.system_call(
               std::llround(static_cast<double>(entry.value) * copy_ns_per_byte_)),
           false;
  }
  const Nanoseconds began = computer_.now();
  if (entry.event == event_pause) computer_.pause({});
  const bool swapped = access(guest, entry);
  if ((entry.flags & flag_counting) != 0) counted_ahead(entry.address) -= entry.step;
  if (entry.event != event_load && entry.event != event_pause) guest.loaded_from = 0;

  if (entry.address != 0) record(guest, entry, began);
  return swapped;
}

// A spin lasts from its first pause until the guest turns to another word.
void Player::record(Memory& guest, const GuestEntry& entry, Nanoseconds began) {
  const Profile::Key key = key_of(guest, entry);
  const bool is_pause = entry.event == event_pause;
  if (guest.spinning_at && guest.spinning_at->address != entry.address) guest.spinning_at.reset();
  if (is_pause && !guest.spinning_at) guest.spinning_at = key, guest.spins_allowed = first_spins;
  const bool is_swap = (entry.flags & flag_changes) != 0;
  const bool has_waited =
      is_swap && (std::exchange(guest.slept_for, 0) == entry.address || guest.spinning_at);
  if (entry.event == event_compare_exchange) guest.last_tried = entry.address;
  if (profile_ == nullptr) return;
  if (guest.spinning_at) {
    Profile::Use& spin = profile_->uses[*guest.spinning_at];
    spin.spins += is_pause ? 1 : 0;
    spin.spin_time += recorded_since(began);
  }
  if (is_swap) {
    uint64_t bytes_before = 0;
    const auto* const word = static_cast<const char*>(word_of(entry).address);
    if (entry.address >= GUEST_SHARED_BASE + sizeof bytes_before) {
      std::memcpy(&bytes_before, word - sizeof bytes_before, sizeof bytes_before);
    }
    Profile::Swaps& swaps = profile_->swaps[{bytes_before, {key.code[0]}}];
    ++swaps.count;
    swaps.after_waiting += has_waited ? 1 : 0;
    if (has_waited || is_warm(entry)) profile_->uses[key].bytes_before_swap = bytes_before;
  }
  // A table of every line's every use would take a tenth of the host's time.
  constexpr Nanoseconds hit_time_max = 2;
  const bool is_hit = computer_.now() - began <= hit_time_max && entry.event != event_write;
  if (!is_hit && is_warm(entry)) profile_->uses[key].time_lost += recorded_since(began);
}

bool Player::is_warm(const GuestEntry& entry) const {
  constexpr uint32_t transfers_min = 8;
  return computer_.caches().line_at(word_of(entry).address)->transfers >= transfers_min;
}

uint32_t Player::spin(Memory& guest, const GuestEntry& subject) {
  const Nanoseconds began = computer_.now();
  const Profile::Key key = key_of(guest, subject);
  guest.spinning_at = key;
  guest.spins_allowed = std::max(guest.spins_allowed, first_spins);
  uint64_t value = subject.value;
  const uint32_t spins =
      computer_.spin_while_equal(word_of(subject), value, guest.spins_allowed, {});
  if (spins == guest.spins_allowed) guest.spins_allowed = std::min(2 * spins, spins_max);
  if (profile_ == nullptr) return spins;
  Profile::Use& use = profile_->uses[key];
  use.spins += spins;
  use.spin_time += recorded_since(began);
  use.time_lost += recorded_since(began);
  return spins;
}

void Player::note_nap(const Profile::Key& spin, Nanoseconds since) {
  if (profile_ == nullptr) return;
  Profile::Use& use = profile_->uses[spin];
  ++use.naps;
  use.spin_time += recorded_since(since);
}

}  // namespace shmlab::sim
