#include "shm/stats/sample.hpp"

#include <algorithm>

namespace shmlab {
namespace {

void add_events(std::vector<Sample::Event>& events, const ProcStats& stats, Nanoseconds time) {
  for (size_t id = 0; id < events.size(); ++id) {
    const EventStats& own = stats.events[id];
    events[id].acquires += own.acquires.get();
    events[id].contended += own.contended.get();
    events[id].spins += own.spins.get();
    events[id].sleeps += own.sleeps.get();
    events[id].wait_ns += own.wait_ns.get();
    events[id].spinlock_wait_ns += own.spinlock_wait_ns.get();
  }
  // Read after the totals, so that a wait which ends meanwhile is not counted twice.
  const Nanoseconds since = stats.waiting_since.get();
  const LockId lock = LockId::from_bits(stats.waiting_for.get());
  if (since <= ProcStats::not_waiting || since > time || lock.event() >= events.size()) return;
  const Nanoseconds open = time - (since - 1);
  ++events[lock.event()].waiters;
  events[lock.event()].wait_ns += open;
  if (lock.mode() == Mode::inner_spin) events[lock.event()].spinlock_wait_ns += open;
}

}  // namespace

LockUse Sample::Event::since(const Event& before, const std::string& name) const {
  // A process read in mid-update can be off by one short wait, which must not go negative.
  const auto growth = [](auto now, auto then) {
    return now > then ? static_cast<double>(now - then) : 0.0;
  };
  LockUse use = {.name = name,
                 .acquires = growth(acquires + before.waiters, before.acquires),
                 .contended = growth(contended + before.waiters, before.contended),
                 .spins = growth(spins, before.spins),
                 .sleeps = growth(sleeps, before.sleeps),
                 .wait_ns = growth(wait_ns, before.wait_ns),
                 .spinlock_wait_ns = growth(spinlock_wait_ns, before.spinlock_wait_ns)};
  use.contended = std::min(use.contended, use.acquires);
  use.spinlock_wait_ns = std::min(use.spinlock_wait_ns, use.wait_ns);
  return use;
}

Sample::Sample(const Catalog& catalog, Nanoseconds at)
    : time(at),
      counters(catalog.counters().size()),
      maxima(catalog.maxima().size()),
      events(catalog.events().size()),
      client_events(events) {}

void Sample::add(const ProcStats& stats, bool is_client) {
  ops.push_back(stats.ops.get());
  for (size_t id = 0; id < counters.size(); ++id) counters[id] += stats.counters[id].get();
  for (size_t id = 0; id < maxima.size(); ++id) {
    maxima[id] = std::max(maxima[id], stats.maxima[id].get());
  }
  add_events(events, stats, time);
  if (is_client) add_events(client_events, stats, time);
}

}  // namespace shmlab
