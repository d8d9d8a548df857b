#include "shm/buffers/replacement.hpp"

#include "shm/registry/bgwriter.hpp"
#include "shm/registry/sweep.hpp"

namespace shmlab {
namespace {

bool has_reclaimer(const Settings& settings) {
  return BgwriterRegistry::visit(
      settings[setting::bgwriter],
      []<typename S>(std::type_identity<S>) { return S::has_reclaimer; });
}

// As in Amit Kapila's patch, but never more than half of a tiny pool.
Replacement::Watermarks watermarks_for(uint32_t buffer_count) {
  const uint32_t high = std::min(std::clamp(buffer_count / 200, 5U, 2000U), (buffer_count + 1) / 2);
  return {static_cast<int32_t>(std::max(high / 5, 1U)), static_cast<int32_t>(high)};
}

template <typename Operation>
decltype(auto) with_sweep(uint8_t strategy, Operation operation) {
  return SweepRegistry::visit(strategy,
                              [&]<typename S>(std::type_identity<S>) { return operation(S{}); });
}

}  // namespace

Replacement::Replacement(Layout& layout, const Descriptors& descriptors, ProcNumber proc_count)
    : strategy_(layout.strategies()[setting::sweep]),
      has_reclaimer_(has_reclaimer(layout.strategies())),
      hand_start_(layout.strategies()[setting::hand_start]),
      clock_(layout, descriptors, needs(layout.strategies(), descriptors.size())),
      freelist_(layout, clock_, has_reclaimer_),
      queued_(QueuedPolicy::lay_out(layout, clock_)),
      watermarks_(watermarks_for(descriptors.size())),
      reclaimer_(layout.one<cpu::Atomic<ProcNumber>>("Reclaimer")),
      tallies_(layout.array<ClockTally>("ClockTally", proc_count)),
      allocations_(layout.catalog().counter({"allocations", Better::less})) {}

BufferClock::Needs Replacement::needs(const Settings& settings, uint32_t buffer_count) const {
  const uint32_t ranges = std::min(settings[setting::sweep_partitions], buffer_count);
  return with_sweep(strategy_, [&](auto sweep) {
    return BufferClock::Needs{.lwlock = sweep.has_lwlock,
                              .range_count = sweep.has_ranges ? ranges : 1,
                              .list_apart = has_reclaimer_};
  });
}

// The bgwriter's books are kept as under the clock, so that they cost every policy the same.
[[gnu::noinline]] Victim Replacement::allocate_queued(Seeker& seeker, Arrival& arrival) const {
  BufferClock::wake(seeker.client, clock_.take_sleeping_bgwriter());
  clock_.count_allocation(seeker);
  while (true) {
    const Victim victim = queued_->place(seeker.client, arrival);
    if (victim || clock_.descriptors.all_pinned(seeker.client)) return victim;
  }
}

Victim Replacement::allocate(Seeker& seeker, Arrival& arrival) const {
  seeker.client.count(allocations_);
  if (queued_) return allocate_queued(seeker, arrival);
  Victim victim =
      with_sweep(strategy_, [&](auto sweep) { return sweep.allocate(clock_, freelist_, seeker); });
  // A sweep counts only its own ticks, so it can give up while others keep taking the unpinned
  // buffers' turns. PostgreSQL accepts that; a tiny pool here would meet it all the time.
  while (!victim && !clock_.descriptors.all_pinned(seeker.client)) victim = sweep(seeker);
  if (has_reclaimer_ && freelist_.length() < watermarks_.low) {
    BufferClock::wake(seeker.client, reclaimer_->load());
  }
  return victim;
}

Victim Replacement::sweep(Seeker& seeker) const {
  return with_sweep(strategy_, [&](auto sweep) { return sweep.sweep(clock_, seeker); });
}

void Replacement::give_back(Client& client, BufferId buffer) const {
  freelist_.push(client, buffer);
  with_sweep(strategy_, [&](auto sweep) { sweep.note_rare_work(clock_); });
}

// A sweep uses one of the two hands, and the other stays at 0.
Replacement::Progress Replacement::progress(Client& client, uint32_t range) const {
  StrategyControl& control = clock_.control(range);
  clock_.lock(client, range);
  const Progress progress = {
      .ticks = control.passes.get() * clock_.range(range).count + control.hand.load() +
               control.wide_hand.load(),
      .allocations = control.allocations_handed.get() + control.allocations.exchange(0)};
  control.allocations_handed.set(progress.allocations);
  clock_.unlock(client, range);
  return progress;
}

void Replacement::wake_on_allocation(Client& client, ProcNumber sleeper) const {
  clock_.lock(client);
  clock_.list().sleeping_bgwriter.store(sleeper);
  with_sweep(strategy_, [&](auto sweep) { sweep.note_rare_work(clock_); });
  clock_.unlock(client);
}

void Replacement::initialise(BufferId first_free) const {
  freelist_.initialise(first_free);
  clock_.control().slow_path.init(true);
  const HandKind kind = with_sweep(strategy_, [](auto sweep) { return sweep.hand_kind; });
  for (uint32_t range = 0; range < clock_.range_count(); ++range) {
    StrategyControl& control = clock_.control(range);
    const uint32_t count = clock_.range(range).count;
    const uint32_t passes = kind == HandKind::wraps_each_pass ? hand_start_ / count : 0;
    control.passes.init(passes);
    control.hand.init(kind == HandKind::wide ? 0 : hand_start_ - passes * count);
    control.wide_hand.init(kind == HandKind::wide ? hand_start_ : 0);
  }
}

uint64_t Replacement::ticks_at_rest() const {
  uint64_t ticks = 0;
  for (uint32_t range = 0; range < clock_.range_count(); ++range) {
    const StrategyControl& control = clock_.control(range);
    ticks += control.passes.peek() * clock_.range(range).count + control.hand.peek() +
             control.wide_hand.peek() - hand_start_;
  }
  return ticks;
}

void Replacement::check_at_rest(Violations& violations) const {
  freelist_.check_at_rest(violations);
  if (queued_) queued_->check_at_rest(violations);
  uint64_t positions = 0;
  uint64_t allocations = 0;
  for (const ClockTally& tally : tallies_) {
    positions += tally.ticks.get() + tally.positions_unused.get();
    allocations += tally.allocations.get();
  }
  if (const uint64_t moved = ticks_at_rest(); moved != positions) {
    violations.push_back({"clock-hand", fmt::format("the hand and its passes show {} ticks, but {} "
                                                    "were made",
                                                    moved, positions)});
  }
  uint64_t counted = 0;
  for (uint32_t range = 0; range < clock_.range_count(); ++range) {
    const StrategyControl& control = clock_.control(range);
    counted += control.allocations_handed.peek() + control.allocations.peek();
  }
  if (counted != allocations) {
    violations.push_back({"clock-hand", fmt::format("{} allocations were counted for the bgwriter, "
                                                    "but {} were made",
                                                    counted, allocations)});
  }
}

void Replacement::describe(Figures& figures) const {
  figures["clock_passes"] = static_cast<double>(ticks_at_rest()) / clock_.descriptors.size();
}

}  // namespace shmlab
