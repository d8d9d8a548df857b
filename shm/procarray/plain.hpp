// The ProcArray up to PostgreSQL 9.5. A snapshot reads every member's xid and xmin, on lines that
// even read-only transactions write twice, and each committer takes the lock exclusive.
//
// An xid is stored without the ProcArray lock, and relaxed accesses suffice: until XidGen is
// released no later xid exists, so it is beyond the xmax of any snapshot that misses it.
#pragma once

#include "shm/procarray/state.hpp"

namespace shmlab {

struct PlainProcArray {
  static void join(const ProcArrayState& array, Client& /*client*/, ProcNumber number) {
    array.insert_member(number, [](uint32_t /*from*/, uint32_t /*to*/) {});
  }
  static void leave(const ProcArrayState& array, Client& /*client*/, ProcNumber number) {
    array.remove_member(number, [](uint32_t /*from*/, uint32_t /*to*/) {});
  }

  static cpu::Atomic<Xid>& xid_of(const ProcArrayState& array, ProcNumber number) {
    return array.pgxacts[number].xid;
  }
  static cpu::Atomic<Xid>& xmin_of(const ProcArrayState& array, ProcNumber number) {
    return array.pgxacts[number].xmin;
  }
  static cpu::Atomic<SubxidState>& subxids_of(const ProcArrayState& array, ProcNumber number) {
    return array.pgxacts[number].subxids;
  }

  struct Member {
    const cpu::Atomic<Xid>& xid;
    const cpu::Atomic<SubxidState>& subxids;
  };
  static Member member_at(const ProcArrayState& array, uint32_t position) {
    const PgXact& member = array.pgxacts[array.members[position].get()];
    return {member.xid, member.subxids};
  }

  static void fill_snapshot(const ProcArrayState& array, Client& client, Snapshot& snapshot) {
    array.begin_snapshot(snapshot);
    const uint32_t count = array.member_count->get();
    for (uint32_t position = 0; position < count; ++position) {
      const ProcNumber number = array.members[position].get();
      const PgXact& member = array.pgxacts[number];
      // PostgreSQL folds this into vacuum's horizon; here only the read matters. Relaxed: see
      // above.
      member.xmin.load(cpu::relaxed);
      array.add_to_snapshot(snapshot, position, member.xid.load(cpu::relaxed),
                            number == client.number(), member.subxids);
    }
  }

  static void clear(const ProcArrayState& array, ProcNumber number, Xid latest) {
    xid_of(array, number).store(no_xid, cpu::relaxed);   // Relaxed: under the exclusive lock.
    xmin_of(array, number).store(no_xid, cpu::relaxed);  // Relaxed: likewise.
    array.clear_subxids(subxids_of(array, number));
    array.note_completed(number, latest);
  }

  static void end_transaction(const ProcArrayState& array, Client& client, Xid latest) {
    array.lock().acquire(client, Mode::exclusive);
    clear(array, client.number(), latest);
    array.lock().release(client);
  }
};

}  // namespace shmlab
