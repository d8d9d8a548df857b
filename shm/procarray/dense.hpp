// The ProcArray from PostgreSQL 14. A snapshot reads one dense array of xids and nobody's xmin, and
// skips even that if no transaction has ended since the last one. It still takes the lock.
// Accesses are relaxed for the reasons given in plain.hpp.
#pragma once

#include "shm/procarray/group.hpp"

namespace shmlab {

struct DenseXids {
  // Positions shift, and an xid is stored by position under XidGen alone, so both locks are needed.
  static void join(const ProcArrayState& array, Client& client, ProcNumber number) {
    array.xid_gen_lock[0].acquire(client, Mode::exclusive);
    const uint32_t position =
        array.insert_member(number, [&](uint32_t from, uint32_t to) { move(array, from, to); });
    array.procs[number].position.set(position);
    array.dense_xids[position].store(no_xid, cpu::relaxed);
    array.dense_subxids[position].store(0, cpu::relaxed);
    array.xid_gen_lock[0].release(client);
  }

  static void leave(const ProcArrayState& array, Client& client, ProcNumber number) {
    array.xid_gen_lock[0].acquire(client, Mode::exclusive);
    array.remove_member(number, [&](uint32_t from, uint32_t to) { move(array, from, to); });
    array.xid_gen_lock[0].release(client);
  }

  static cpu::Atomic<Xid>& xid_of(const ProcArrayState& array, ProcNumber number) {
    return array.dense_xids[array.procs[number].position.get()];
  }
  static cpu::Atomic<Xid>& xmin_of(const ProcArrayState& array, ProcNumber number) {
    return array.procs[number].xmin;
  }
  static cpu::Atomic<SubxidState>& subxids_of(const ProcArrayState& array, ProcNumber number) {
    return array.dense_subxids[array.procs[number].position.get()];
  }
  static PlainProcArray::Member member_at(const ProcArrayState& array, uint32_t position) {
    return {array.dense_xids[position], array.dense_subxids[position]};
  }

  static void fill_snapshot(const ProcArrayState& array, Client& client, Snapshot& snapshot) {
    const uint64_t completions = array.variables->completion_count.get();
    if (snapshot.completion_count == completions) {
      client.count(array.snapshots_reused);
      return;
    }
    snapshot.completion_count = completions;
    array.begin_snapshot(snapshot);
    const uint32_t own = array.procs[client.number()].position.get();
    const uint32_t count = array.member_count->get();
    for (uint32_t position = 0; position < count; ++position) {
      array.add_to_snapshot(snapshot, position, array.dense_xids[position].load(cpu::relaxed),
                            position == own, array.dense_subxids[position]);
    }
  }

  static void clear(const ProcArrayState& array, ProcNumber number, Xid latest) {
    xid_of(array, number).store(no_xid, cpu::relaxed);
    xmin_of(array, number).store(no_xid, cpu::relaxed);
    array.clear_subxids(subxids_of(array, number));
    array.note_completed(number, latest);
    array.variables->completion_count.set(array.variables->completion_count.get() + 1);
  }

 private:
  static void move(const ProcArrayState& array, uint32_t from, uint32_t to) {
    array.dense_xids[to].store(array.dense_xids[from].load(cpu::relaxed), cpu::relaxed);
    array.dense_subxids[to].store(array.dense_subxids[from].load(cpu::relaxed), cpu::relaxed);
    array.procs[array.members[to].get()].position.set(to);
  }
};

using DenseProcArray = WithGroupClear<DenseXids>;

}  // namespace shmlab
