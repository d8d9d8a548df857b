// Snapshots that take no lock and write no shared line. Whoever ends a transaction also appends its
// XID to a ring. A process brings its last snapshot up to date from there: each XID that the new
// xmax passes is running until the ring says otherwise. It scans the array, as `dense` does, only
// if it has fallen a lap behind, or if a transaction with subtransactions has ended.
#pragma once

#include "shm/procarray/dense.hpp"

namespace shmlab {

struct IncrementalXids : DenseXids {
  static constexpr bool logs_completions = true;

  static void clear(const ProcArrayState& array, ProcNumber number, Xid latest) {
    // Relaxed: under the exclusive lock.
    const bool is_alone = xid_of(array, number).load(cpu::relaxed) == latest;
    DenseXids::clear(array, number, latest);
    log_completion(array, is_alone ? latest : no_xid);
  }

  // Just after the count of completions has been raised. no_xid makes everybody scan.
  static void log_completion(const ProcArrayState& array, Xid xid) {
    const uint64_t position = array.variables->completion_count.get() - 1;
    // Release: whoever sees it ended must find its fate in the commit log.
    entry_at(array, position).store(uint64_t{lap_of(array, position)} << 32 | xid, cpu::release);
  }

  // False if the snapshot must be taken afresh.
  static bool catch_up(const ProcArrayState& array, Client& client, Snapshot& snapshot) {
    if (snapshot.completion_count == 0) return false;
    // No lock keeps a horizon from being computed meanwhile. So the old xmin, which cannot be later
    // than the new one, is shown before the ring is read.
    cpu::Atomic<Xid>& xmin = xmin_of(array, client.number());
    if (xmin.load(cpu::relaxed) == no_xid) xmin.store(snapshot.xmin);  // Relaxed: it is our own.

    const uint64_t first = snapshot.completion_count;
    for (uint64_t& position = snapshot.completion_count;; ++position) {
      const uint64_t entry = entry_at(array, position).load();
      const auto laps_ahead = static_cast<int32_t>((entry >> 32) - lap_of(array, position));
      if (laps_ahead < 0) break;
      if (laps_ahead > 0 || static_cast<Xid>(entry) == no_xid) {
        position = 0;
        return false;
      }
      note_ended(snapshot, static_cast<Xid>(entry));
    }
    if (snapshot.completion_count == first) client.count(array.snapshots_reused);
    return true;
  }

 private:
  static cpu::Atomic<uint64_t>& entry_at(const ProcArrayState& array, uint64_t position) {
    return array.completions[position % array.completions.size()];
  }
  // From 1, so that zeroed memory is of an earlier lap.
  static uint32_t lap_of(const ProcArrayState& array, uint64_t position) {
    return static_cast<uint32_t>(position / array.completions.size() + 1);
  }

  // `running` is in no order, and may come to hold subtransactions and the taker's own XID.
  static void note_ended(Snapshot& snapshot, Xid xid) {
    std::vector<Xid>& running = snapshot.running;
    cpu::account(5 + static_cast<Nanoseconds>(running.size() / 4));  // An estimate of the search.
    if (precedes(xid, snapshot.xmax)) {
      std::erase(running, xid);
    } else {
      for (Xid passed = snapshot.xmax; passed != xid; passed = xid_after(passed))
        running.push_back(passed);
      snapshot.xmax = xid_after(xid);
    }
    if (xid != snapshot.xmin) return;
    snapshot.xmin = running.empty() ? snapshot.xmax : std::ranges::min(running, precedes);
  }
};

using IncrementalProcArray = WithGroupClear<IncrementalXids>;

}  // namespace shmlab
