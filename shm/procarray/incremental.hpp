// Snapshots that take no lock and write no shared line. Whoever ends a transaction also appends its
// XID to a ring. A process brings its last snapshot up to date from there: each XID that the new
// xmax passes is running until the ring says otherwise. It scans the array, as `dense` does, only
// if it has fallen a lap behind, or if a transaction with subtransactions has ended.
//
// XIDs are drawn by CAS. A scan could then miss one that is drawn but not yet stored, although a
// later one has ended. So a process says that it is drawing, and a scan waits for it.
#pragma once

#include "shm/locks/backoff.hpp"
#include "shm/procarray/dense.hpp"

namespace shmlab {

// XIDs lie by process number, since a position in a dense array would need XidGen to hold it still.
struct IncrementalXids : PlainProcArray {
  static constexpr bool logs_completions = true;

  static cpu::Atomic<Xid>& xmin_of(const ProcArrayState& array, ProcNumber number) {
    return DenseXids::xmin_of(array, number);
  }

  template <typename Store>
  static Xid draw_xid(const ProcArrayState& array, Client& client, XidExtender* extender,
                      Store store) {
    cpu::Atomic<Xid>& next = array.variables->next_xid;
    cpu::Atomic<bool>& drawing = array.pgxacts[client.number()].drawing;
    const auto is_ready = [=](Xid xid) {
      return extender == nullptr || extender->is_ready_for(xid);
    };
    while (true) {
      drawing.store(true, cpu::relaxed);  // Relaxed: the CAS publishes it to whoever draws later.
      Xid xid = next.load();
      bool drawn = false;
      while (!drawn && is_ready(xid)) drawn = next.compare_exchange(xid, xid_after(xid));
      if (drawn) store(xid);
      drawing.store(false, cpu::release);  // Publishes the XID to fill_snapshot().
      if (drawn) return xid;
      array.xid_gen_lock[0].acquire(client, Mode::exclusive);
      extender->extend_to(next.load());
      array.xid_gen_lock[0].release(client);
    }
  }

  static void fill_snapshot(const ProcArrayState& array, Client& client, Snapshot& snapshot) {
    const uint32_t count = array.member_count->get();
    for (uint32_t position = 0; position < count; ++position) {
      const cpu::Atomic<bool>& drawing = array.pgxacts[array.members[position].get()].drawing;
      if (!drawing.load()) continue;
      Backoff backoff(client, array.lock().id.in(Mode::inner_spin));
      while (drawing.load()) backoff.pause();
    }
    PlainProcArray::fill_snapshot(array, client, snapshot);
    snapshot.completion_count = array.variables->completion_count.get();
  }

  static void clear(const ProcArrayState& array, ProcNumber number, Xid latest) {
    // Relaxed, both: under the exclusive lock.
    const bool is_alone = xid_of(array, number).load(cpu::relaxed) == latest;
    xmin_of(array, number).store(no_xid, cpu::relaxed);
    PlainProcArray::clear(array, number, latest);
    array.variables->completion_count.set(array.variables->completion_count.get() + 1);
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
