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

template <typename Strategy>
concept LogsCompletions = Strategy::logs_completions;

ProcArrayState lay_out(Segment& segment) {
  Layout& layout = segment.layout();
  const ProcNumber slots = segment.procs().count();
  // A check has too few subtransactions to fill PostgreSQL's cache, or to go round a real ring.
  const bool checking = segment.settings().engine() == Engine::checker;
  const uint32_t cache_size = checking ? 1 : 64;
  const Shape cache = {.bytes = cache_size * sizeof(Xid), .align = cpu::line_bytes};
  return {
      .array_lock = LwLocks(layout, "ProcArray"),
      .xid_gen_lock = LwLocks(layout, "XidGen"),
      .variables = layout.one<TransamVariables>("TransamVariables"),
      .group_first = layout.one<cpu::Atomic<ProcNumber>>("ProcArrayGroupFirst"),
      .member_count = layout.one<cpu::Plain<uint32_t>>("ProcArrayCount"),
      .members = layout.array<cpu::Plain<ProcNumber>>("ProcArrayMembers", slots),
      .dense_xids = layout.array<cpu::Atomic<Xid>>("DenseXids", slots),
      .dense_subxids = layout.array<cpu::Atomic<SubxidState>>("DenseSubxidStates", slots),
      .pgxacts = layout.array<PgXact>("PgXact", slots),
      .procs = layout.array<ProcXact>("ProcXact", slots),
      .subxid_caches = layout.records("SubxidCache", cache, slots),
      .subxid_cache_size = cache_size,
      .completions = layout.array<cpu::Atomic<uint64_t>>("Completions", checking ? 4 : 1024),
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

Xid ProcArray::assign_xid(Client& client, XidExtender* extender, Level level) const {
  client.count(xids_);
  return ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    const auto store = [&](Xid xid) {
      const ProcNumber self = client.number();
      if (level == Level::sub) return cache_subxid(self, S::subxids_of(state_, self), xid);
      S::xid_of(state_, self).store(xid, cpu::relaxed);  // Relaxed: see plain.hpp.
      state_.procs[self].shadow_xid.set(xid);
    };
    if constexpr (LogsCompletions<S>) {
      return S::draw_xid(state_, client, extender, store);
    } else {
      return state_.draw_xid_under_lock(client, extender, store);
    }
  });
}

void ProcArray::cache_subxid(ProcNumber number, cpu::Atomic<SubxidState>& subxids, Xid xid) const {
  const SubxidState state =
      subxids.load(cpu::relaxed);  // Relaxed: others change it only under XidGen, or for us.
  const bool fits = subxids_cached(state) < state_.subxid_cache_size;
  if (fits) cpu::write_bytes(state_.subxid_cache(number) + state, &xid, sizeof(xid));
  // Release: publishes the cached XID to readers, who hold only the ProcArray lock.
  subxids.store(static_cast<SubxidState>(fits ? state + 1 : state | subxids_overflowed),
                cpu::release);
}

Xid ProcArray::skip_xids(Client& client, uint32_t count) const {
  TransamVariables& variables = *state_.variables;
  state_.lock().acquire(client, Mode::exclusive);
  state_.xid_gen_lock[0].acquire(client, Mode::exclusive);
  const auto last_from = [count](Xid first) { return xid_after(first + count - 1); };
  const Xid last =
      last_from(variables.next_xid.change([=](Xid next) { return xid_after(last_from(next)); }));
  state_.raise_latest_completed(last);
  variables.completion_count.set(variables.completion_count.get() + 1);
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    if constexpr (LogsCompletions<S>) S::log_completion(state_, no_xid);
  });
  state_.xid_gen_lock[0].release(client);
  state_.lock().release(client);
  return last;
}

void ProcArray::take_snapshot(Client& client, Snapshot& snapshot) const {
  client.count(snapshots_);
  const bool caught_up =
      ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
        if constexpr (LogsCompletions<S>) return S::catch_up(state_, client, snapshot);
        return false;
      });
  if (caught_up) {
    if (client.checking()) check_none_is_missing(client, snapshot);
    return;
  }
  state_.lock().acquire(client, Mode::shared);
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    S::fill_snapshot(state_, client, snapshot);
    ProcArrayState::publish_xmin(S::xmin_of(state_, client.number()), snapshot);
  });
  if (client.checking()) check_against_shadows(client, snapshot);
  state_.lock().release(client);
}

void ProcArray::clear_xmin(Client& client) const {
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    // Relaxed: a stale xmin only holds back a horizon.
    S::xmin_of(state_, client.number()).store(no_xid, cpu::relaxed);
  });
}

void ProcArray::end_transaction(Client& client, Xid latest) const {
  if (latest == no_xid) return clear_xmin(client);
  ProcarrayRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    S::end_transaction(state_, client, latest);
  });
  ensure(state_.procs[client.number()].shadow_xid.get() == no_xid,
         "a committer went on before its transaction was ended");
}

bool ProcArray::shows_running(Client& client, Xid xid, std::vector<Xid>& overflowed) const {
  const auto scan = [&]<typename S>(std::type_identity<S>) {
    const uint32_t count = state_.member_count->get();
    for (uint32_t position = 0; position < count; ++position) {
      const PlainProcArray::Member member = S::member_at(state_, position);
      const Xid top = member.xid.load(cpu::relaxed);  // Relaxed: see plain.hpp.
      if (top == xid) return true;
      if (top == no_xid || precedes(xid, top)) continue;
      const SubxidState state = member.subxids.load(cpu::acquire);  // Pairs with cache_subxid().
      if (state != 0 && std::ranges::count(state_.read_subxids(position, state), xid) != 0)
        return true;
      if ((state & subxids_overflowed) != 0) overflowed.push_back(top);
    }
    return false;
  };
  state_.lock().acquire(client, Mode::shared);
  const bool running = precedes(state_.variables->latest_completed.get(), xid) ||
                       ProcarrayRegistry::visit(strategy_, scan);
  state_.lock().release(client);
  return running;
}

void ProcArray::check_none_is_missing(const Client& client, const Snapshot& snapshot) const {
  for (ProcNumber number = 0; number < state_.procs.size(); ++number) {
    const Xid xid = state_.procs[number].shadow_xid.get();
    if (xid == no_xid || number == client.number() || snapshot.sees_as_running(xid)) continue;
    fail("snapshot", "a snapshot misses running XID {}", xid);
  }
}

// While the lock is held nothing can end, so the snapshot must list exactly what is running.
void ProcArray::check_against_shadows(const Client& client, const Snapshot& snapshot) const {
  check_none_is_missing(client, snapshot);
  size_t running_count = 0;
  for (ProcNumber number = 0; number < state_.procs.size(); ++number) {
    const Xid xid = state_.procs[number].shadow_xid.get();
    if (xid != no_xid && number != client.number() && precedes(xid, snapshot.xmax)) ++running_count;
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
                                              {"14", &setting::procarray, "dense"},
                                              {"best", &setting::procarray, "incremental"}},
                                 .part = make_part<ProcArray>};

}  // namespace shmlab
