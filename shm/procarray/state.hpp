// The shared state of every ProcArray strategy, and the steps that they have in common.
#pragma once

#include "shm/locks/leader_group.hpp"
#include "shm/locks/lwlock.hpp"
#include "shm/procarray/snapshot.hpp"

namespace shmlab {

// The number of a transaction's subtransaction XIDs that are in its cache, and a flag.
using SubxidState = uint16_t;
constexpr SubxidState subxids_overflowed = 1 << 8;
constexpr uint32_t subxids_cached(SubxidState state) { return state % subxids_overflowed; }

// Up to PostgreSQL 13 every snapshot reads these, and five of them share a cache line.
struct PgXact {
  cpu::Atomic<Xid> xid;
  cpu::Atomic<Xid> xmin;
  cpu::Atomic<SubxidState> subxids;
  cpu::Atomic<bool> drawing;  // Under `incremental`: it may have an XID that is not stored yet.
  SHMLAB_FIELDS(xid, xmin, subxids, drawing)
  SHMLAB_BITS(subxids, {"cached", subxids_overflowed - 1}, {"overflowed", subxids_overflowed})
};
static_assert(sizeof(PgXact) == 12);

// What PostgreSQL keeps in PGPROC, on lines of the process's own.
struct alignas(cpu::apart_bytes) ProcXact {
  cpu::Atomic<Xid> xmin;          // From 14, in place of PgXact's.
  cpu::Plain<uint32_t> position;  // In the dense arrays. Changed only under both locks.
  GroupLink group;
  cpu::Plain<Xid> group_xid;
  cpu::Observed<Xid> shadow_xid;  // The truth about what is running, for the checker.
  SHMLAB_FIELDS(xmin, position, group, group_xid)
};

struct TransamVariables {
  cpu::Atomic<Xid> next_xid;              // Guarded by XidGen, except under `incremental`.
  cpu::Plain<Xid> latest_completed;       // Guarded by ProcArray.
  cpu::Plain<uint64_t> completion_count;  // Guarded by ProcArray.
  SHMLAB_FIELDS(next_xid, latest_completed, completion_count)
};

// What must be made ready for an XID before it is given out.
struct XidExtender {
  virtual bool is_ready_for(Xid xid) const = 0;
  virtual void extend_to(Xid xid) = 0;  // Under XidGen.

 protected:
  ~XidExtender() = default;
};

struct ProcArrayState {
  LwLocks array_lock;
  LwLocks xid_gen_lock;
  TransamVariables* variables;
  cpu::Atomic<ProcNumber>* group_first;
  cpu::Plain<uint32_t>* member_count;             // Guarded by ProcArray.
  Array<cpu::Plain<ProcNumber>> members;          // In rising order. Guarded by ProcArray.
  Array<cpu::Atomic<Xid>> dense_xids;             // By position in `members`.
  Array<cpu::Atomic<SubxidState>> dense_subxids;  // Likewise.
  Array<PgXact> pgxacts;                          // By process number.
  Array<ProcXact> procs;                          // By process number.
  Records subxid_caches;  // By process number. Each XID is written before the count that has it.
  uint32_t subxid_cache_size;
  Array<cpu::Atomic<uint64_t>> completions;  // The ring of `incremental`.
  EventId group_wait;
  CounterId snapshots_reused;
  CounterId group_cleared;

  LwLock lock() const { return array_lock[0]; }
  Xid* subxid_cache(ProcNumber number) const { return &subxid_caches.get<Xid>(number); }

  // Calls `store` with a new XID, and returns it. Relaxed, both: under XidGen.
  template <typename Store>
  Xid draw_xid_under_lock(Client& client, XidExtender* extender, Store store) const {
    xid_gen_lock[0].acquire(client, Mode::exclusive);
    const Xid xid = variables->next_xid.load(cpu::relaxed);
    if (extender != nullptr) extender->extend_to(xid);
    variables->next_xid.store(xid_after(xid), cpu::relaxed);
    store(xid);
    xid_gen_lock[0].release(client);
    return xid;
  }

  // The rest need the ProcArray lock: shared for the snapshot steps, otherwise exclusive.

  // `moved(from, to)` is called for each member that has to make room, or to close the gap.
  template <typename Moved>
  uint32_t insert_member(ProcNumber number, Moved moved) const {
    uint32_t position = member_count->get();
    member_count->set(position + 1);
    for (; position > 0 && members[position - 1].get() > number; --position) {
      members[position].set(members[position - 1].get());
      moved(position - 1, position);
    }
    members[position].set(number);
    return position;
  }

  template <typename Moved>
  void remove_member(ProcNumber number, Moved moved) const {
    const uint32_t count = member_count->get() - 1;
    member_count->set(count);
    uint32_t position = count;
    while (members[position].get() != number) --position;
    for (; position < count; ++position) {
      members[position].set(members[position + 1].get());
      moved(position + 1, position);
    }
  }

  void begin_snapshot(Snapshot& snapshot) const {
    snapshot.xmin = snapshot.xmax = xid_after(variables->latest_completed.get());
    snapshot.running.clear();
    snapshot.running_subxids.clear();
    snapshot.overflowed = false;
  }

  void add_to_snapshot(Snapshot& snapshot, uint32_t position, Xid xid, bool own,
                       const cpu::Atomic<SubxidState>& subxids) const {
    if (xid == no_xid || !precedes(xid, snapshot.xmax)) return;
    if (precedes(xid, snapshot.xmin)) snapshot.xmin = xid;
    if (own) return;
    snapshot.running.push_back(xid);
    if (snapshot.overflowed) return;
    const SubxidState state = subxids.load(cpu::acquire);  // Pairs with ProcArray::cache_subxid().
    snapshot.overflowed = (state & subxids_overflowed) != 0;
    if (state == 0 || snapshot.overflowed) return;
    const std::span<const Xid> cached = read_subxids(position, state);
    snapshot.running_subxids.insert(snapshot.running_subxids.end(), cached.begin(), cached.end());
  }

  std::span<const Xid> read_subxids(uint32_t position, SubxidState state) const {
    const std::span<const Xid> cached(subxid_cache(members[position].get()), subxids_cached(state));
    cpu::touch(cached.data(), cached.size_bytes(), cpu::Access::read);
    return cached;
  }

  // Relaxed: under the exclusive lock. It is left alone if possible, since snapshots read its line.
  static void clear_subxids(cpu::Atomic<SubxidState>& subxids) {
    if (subxids.load(cpu::relaxed) != 0) subxids.store(0, cpu::relaxed);
  }

  // Relaxed: only its owner sets an xmin, and the lock that it holds publishes it.
  static void publish_xmin(cpu::Atomic<Xid>& xmin, const Snapshot& snapshot) {
    if (xmin.load(cpu::relaxed) == no_xid) xmin.store(snapshot.xmin, cpu::relaxed);
  }

  void note_completed(ProcNumber number, Xid latest) const {
    const Xid running = procs[number].shadow_xid.get();
    ensure(running != no_xid && !precedes(latest, running), "a transaction was ended twice");
    procs[number].shadow_xid.set(no_xid);
    raise_latest_completed(latest);
  }

  void raise_latest_completed(Xid xid) const {
    if (precedes(variables->latest_completed.get(), xid)) variables->latest_completed.set(xid);
  }
};

}  // namespace shmlab
