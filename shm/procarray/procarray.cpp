#include "shm/procarray/procarray.hpp"

#include "shm/registry/procarray.hpp"

namespace shmlab {

namespace setting {

inline constexpr StrategySetting procarray(
    {.name = "procarray",
     .scope = Scope::segment,
     .fallback = "dense",
     .help = "how snapshots are taken and transactions end"});

}  // namespace setting

namespace {

ProcArrayState lay_out(Segment& segment) {
  Layout& layout = segment.layout();
  const ProcNumber slots = segment.procs().count();
  return {
      .array_lock = LwLocks(layout, "ProcArray"),
      .xid_gen_lock = LwLocks(layout, "XidGen"),
      .variables = layout.one<TransamVariables>("TransamVariables"),
      .group_first = layout.one<cpu::Atomic<ProcNumber>>("ProcArrayGroupFirst"),
      .member_count = layout.one<cpu::Plain<uint32_t>>("ProcArrayCount"),
      .members = layout.array<cpu::Plain<ProcNumber>>("ProcArrayMembers", slots),
      .dense_xids = layout.array<cpu::Atomic<Xid>>("DenseXids", slots),
      .pgxacts = layout.array<PgXact>("PgXact", slots),
      .procs = layout.array<ProcXact>("ProcXact", slots),
      .group_wait = layout.catalog().wait_event("ProcarrayGroupUpdate"),
      .snapshots_reused = layout.catalog().counter({"snapshots_reused", Better::more}),
      .group_cleared = layout.catalog().counter({"xids_cleared_by_leader"}),
  };
}

}  // namespace

ProcArray::ProcArray(Segment& segment)
    : state_(lay_out(segment)),
      strategy_(segment.settings()[setting::procarray]),
      snapshots_(segment.catalog().counter({"snapshots", Better::more})),
      xids_(segment.catalog().counter({"xids", Better::more})) {}

void ProcArray::initialise(const PageInput& /*input*/) {
  // Just short of wrapping round, so that no run can depend on its not happening.
  constexpr Xid starting_xid = UINT32_MAX - 2;
  state_.variables->next_xid.init(starting_xid);
  state_.variables->latest_completed.init(starting_xid - 1);
  state_.variables->completion_count.init(1);
}

void ProcArray::join(Client& client, ProcNumber number) const {
  state_.lock().acquire(client, Mode::exclusive);
  ProcarrayRegistry::visit(
      strategy_, [&]<typename S>(std::type_identity<S>) { S::join(state_, client, number); });
  state_.lock().release(client);
}

void ProcArray::leave(Client& client, ProcNumber number) const {
  state_.lock().acquire(client, Mode::exclusive);
  ProcarrayRegistry::visit(
      strategy_, [&]<typename S>(std::type_identity<S>) { S::leave(state_, client, number); });
  state_.lock().release(client);
}

Xid ProcArray::assign_xid(Client& client) const {
  client.count(xids_);
  state_.xid_gen_lock[0].acquire(client, Mode::exclusive);
  const Xid xid = state_.variables->next_xid.get();
  state_.variables->next_xid.set(xid_after(xid));
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    S::xid_of(state_, client.number()).store(xid, cpu::relaxed);  // Relaxed: see plain.hpp.
  });
  state_.procs[client.number()].shadow_xid.set(xid);
  state_.xid_gen_lock[0].release(client);
  return xid;
}

void ProcArray::take_snapshot(Client& client, Snapshot& snapshot) const {
  client.count(snapshots_);
  state_.lock().acquire(client, Mode::shared);
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    S::fill_snapshot(state_, client, snapshot);
    ProcArrayState::publish_xmin(S::xmin_of(state_, client.number()), snapshot);
  });
  if (client.checking()) check_against_shadows(client, snapshot);
  state_.lock().release(client);
}

void ProcArray::end_transaction(Client& client, Xid xid) const {
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    if (xid != no_xid) {
      S::end_transaction(state_, client, xid);
      ensure(state_.procs[client.number()].shadow_xid.get() == no_xid,
             "a committer went on before its transaction was ended");
    } else {
      // Relaxed: a stale xmin only holds back a horizon.
      S::xmin_of(state_, client.number()).store(no_xid, cpu::relaxed);
    }
  });
}

// While the lock is held nothing can end, so the snapshot must list exactly what is running.
void ProcArray::check_against_shadows(const Client& client, const Snapshot& snapshot) const {
  size_t running_count = 0;
  for (ProcNumber number = 0; number < state_.procs.size(); ++number) {
    const Xid xid = state_.procs[number].shadow_xid.get();
    if (xid == no_xid || number == client.number() || !precedes(xid, snapshot.xmax)) continue;
    ++running_count;
    if (!snapshot.sees_as_running(xid)) fail("snapshot", "a snapshot misses running XID {}", xid);
  }
  if (running_count != snapshot.running.size()) {
    fail("snapshot", "a transaction ended while a snapshot that lists it was being taken");
  }
}

void ProcArray::check_at_rest(Violations& violations) const {
  const TransamVariables& variables = *state_.variables;
  if (state_.member_count->peek() != 0 || state_.group_first->peek() != no_proc) {
    violations.push_back({"procarray", "the ProcArray is not empty after all backends have left"});
  }
  if (xid_after(variables.latest_completed.peek()) != variables.next_xid.peek()) {
    violations.push_back({"procarray", "the last XID that was assigned never completed"});
  }
}

void ProcArray::describe(Figures& figures) const {
  figures["procarray_members"] = state_.member_count->peek();
}

const Module procarray_module = {.title = locks_title,
                                 .uses = {&lwlock_module},
                                 .settings = {&setting::procarray},
                                 .releases = {{"9.3", &setting::procarray, "plain"},
                                              {"9.6", &setting::procarray, "group"},
                                              {"14", &setting::procarray, "dense"}},
                                 .part = make_part<ProcArray>};

}  // namespace shmlab
