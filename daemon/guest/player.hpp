// Plays guests' accesses to memory on the model.
#pragma once

#include "daemon/guest/profile.hpp"
#include "daemon/guest/protocol.h"
#include "daemon/model/computer.hpp"

namespace shmlab::sim {

class Player {
 public:
  // What it remembers of one guest.
  struct Memory {
    bool is_client = false;
    uint64_t work_ps = 0;  // Less than a nanosecond, and not yet charged.
    uint64_t loaded_from = 0;
    uint64_t loaded = 0;
    std::optional<Profile::Key> spinning_at;
    uint64_t last_tried = 0;  // The word of its last compare-and-exchange.
    uint64_t slept_for = 0;   // What that was when it went to sleep on shared memory.
    uint32_t spins_allowed = 0;
  };

  Player(Computer& computer, const Machine& machine);

  uint64_t access_ps() const { return access_ps_; }
  void record_in(Profile* profile) { profile_ = profile; }  // Or nowhere.

  // Call for each entry as soon as the guest has logged it.
  void expect(const GuestEntry& entry) {
    if ((entry.flags & flag_counting) != 0) counted_ahead(entry.address) += entry.step;
  }

  // These take the time of the running process.
  void work(Memory& guest, uint64_t accesses);
  bool play(Memory& guest,
            const GuestEntry& entry);  // Gives whether a compare-and-exchange swapped.
  uint32_t spin(Memory& guest, const GuestEntry& subject);
  void note_nap(const Profile::Key& spin, Nanoseconds since);

 private:
  bool compare_exchange(Memory& guest, const GuestEntry& entry);
  bool access(Memory& guest, const GuestEntry& entry);
  void record(Memory& guest, const GuestEntry& entry, Nanoseconds began);
  bool is_warm(const GuestEntry& entry) const;
  int32_t& counted_ahead(uint64_t address) {
    return counted_ahead_[(address * 0x9e3779b97f4a7c15 >> 32) % counted_ahead_.size()];
  }
  uint64_t value_now(const GuestEntry& entry);
  Nanoseconds recorded_since(Nanoseconds time) {
    return computer_.now() - std::max(time, profile_->opened_at);
  }

  Computer& computer_;
  uint64_t access_ps_;
  double copy_ns_per_byte_;
  Profile* profile_ = nullptr;
  // What guests have added to a word ahead of their virtual time, by a hash of its address.
  std::vector<int32_t> counted_ahead_ = std::vector<int32_t>(1 << 16);
};

}  // namespace shmlab::sim
