// Real programs on the model. Each of their processes and threads, a guest, has a proxy among the
// model's processes, which takes the guest's time and gives it its turns. protocol.h says how.
#pragma once

#include <set>

#include "client/server/kept.hpp"
#include "daemon/guest/memory.hpp"
#include "daemon/guest/player.hpp"
#include "daemon/guest/turns.hpp"

namespace shmlab::sim {

struct Guest {
  uint32_t number;  // In the world.
  uint32_t task;    // On the model.
  GuestMailbox* box;
  size_t program;
  Guest* process;  // Its first thread.
  Guest* parent;   // Null for a program's own first process.
  Player::Memory memory = {};

  uint32_t doorbell = 0;
  Nanoseconds waiting_since = -1;
  bool waits_for_ever = false;
  bool naps = false;  // Its wait is a sleep within a spin loop.

  // Of a first thread.
  Nanoseconds alarm_at = cpu::forever;
  Nanoseconds alarm_interval = 0;
  std::set<GuestMemory::Region> regions = {};

  bool is_waiting() const { return waiting_since >= 0; }
  std::string name() const;
  std::string activity() const;  // "waits in sem_wait for LWLock:ProcArray"
};

class Guests {
 public:
  struct Options {
    uint64_t seed = 0;
    Nanoseconds flush_time = 0;
    uint32_t remote_cpus = 0;
    Nanoseconds remote_round_trip = 0;
    std::string tally = {};  // See GuestWorld.
    // Called on the guest's proxy, which it may put to sleep.
    std::function<void(const Guest&, std::string_view line)> on_line = {};
    std::function<bool(const Guest&)> is_client = {};  // Asked whenever it blocks.
  };

  Guests(const Machine& machine, Options options);

  Computer& computer() { return computer_; }
  const std::deque<Guest>& all() const { return guests_; }
  Nanoseconds now() { return computer_.now(); }
  // An estimate of the host's CPU time so far. Unlike that, it is the same in each run.
  Nanoseconds cost() const { return cost_; }
  Nanoseconds longest_nap() const { return longest_nap_; }

  // Programs are numbered from 0. Each must have been built with the guests' toolchain.
  size_t start(Invocation invocation, bool is_remote = false);
  const Guest& first_of(size_t program) const { return *programs_[program].first; }
  std::optional<int> status(size_t program) const { return programs_[program].status; }
  void signal(size_t program, int number) { signal(*programs_[program].first, number); }

  void set_pace(GuestPace pace) { world_->pace = pace; }
  // Returns at that time or cost, when a program ends, or when a proxy halts the computer. Throws
  // LostGuest.
  void run(Nanoseconds until, Nanoseconds cost_max = cpu::forever);

  void begin_profile();
  Profile end_profile();

 private:
  struct Program {
    std::unique_ptr<Kept> kept;
    bool is_remote;
    Guest* first = nullptr;
    std::optional<int> status = {};
  };

  bool is_timed() const { return world_->pace != pace_untimed; }
  Guest& add(uint32_t number, size_t program, Guest* process, Guest* parent);
  void live(Guest& guest);
  bool take_turn(Guest& guest);
  void play_log(Guest& guest);
  void obey(Guest& guest, const GuestEntry& entry);
  void serve(Guest& guest);
  bool block(Guest& guest);
  void sleep(Guest& guest, const std::function<void()>& asleep);
  void note_wait(const Guest& guest);
  void end(Guest& guest, bool was_killed);
  uint64_t wake(uint64_t key, uint64_t count);
  void ring(Guest& guest);
  void signal(Guest& process, int number);

  Options options_;
  Nanoseconds fork_time_;
  CpuClaim claim_;
  Descriptor world_file_;
  Mapping world_memory_;
  GuestWorld* world_;
  GuestMemory memory_;
  std::deque<Guest> guests_;
  std::vector<Guest*> by_number_;
  std::vector<Program> programs_;
  std::unordered_map<uint64_t, std::vector<Guest*>> waiters_;  // By key, the longest first.
  std::optional<Profile> profile_;
  Nanoseconds cost_ = 0;
  Nanoseconds cost_max_ = cpu::forever;
  Nanoseconds longest_nap_ = 0;
  uint32_t remote_count_ = 0;
  Computer computer_;  // After all that its processes use as they unwind.
  Player player_;
};

}  // namespace shmlab::sim
