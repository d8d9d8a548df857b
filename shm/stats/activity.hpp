// What a process is doing, in words. It trusts nothing that it reads.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/wire/trial.hpp"
#include "shm/core/proc_stats.hpp"

namespace shmlab {

struct Activity {
  struct Lock {
    std::string event;  // Such as "BufferMapping".
    uint32_t index;
    Mode mode;
    bool is_lock;

    static Lock of(LockId id, const Catalog& catalog);
    std::string name() const;  // "BufferMapping[17]"
    std::string text() const;  // "BufferMapping[17] (exclusive)"
  };

  std::optional<Lock> waiting_for;
  std::vector<Lock> held;

  static Activity of(const ProcStats& stats, const Catalog& catalog);
  std::string sentence() const;  // "waits for ProcArray (shared) and holds no lock"
};

std::string_view name_of(Mode mode);
// A number that changes whenever the process achieves something. Failed attempts, spins and sleeps
// are left out: a livelock has plenty of those.
uint64_t progress_of(const ProcStats& stats, const Catalog& catalog);
std::optional<Violation> recorded_violation(const ProcStats& stats);

}  // namespace shmlab
