#include "daemon/checker/memory.hpp"

namespace shmlab::checker {
namespace {

constexpr Clock unseen = Clock::unseen();

constexpr bool acquires(Order order) { return order != cpu::relaxed && order != cpu::release; }
constexpr bool releases(Order order) { return order >= cpu::release; }

}  // namespace

void Memory::reset(size_t thread_count, Stepping stepping) {
  stepping_ = stepping;
  for (; have_loose_fences_ != 0; have_loose_fences_ &= have_loose_fences_ - 1) {
    loose_fences_[first_of(have_loose_fences_)].clear();
  }
  fenced_pasts_.clear();
  for (size_t thread = 0; thread < thread_count; ++thread) {
    threads_[thread].clock = {};
    threads_[thread].at_release_fence = {};
    threads_[thread].for_acquire_fence = {};
    threads_[thread].clock[thread] = 1;
  }
  location_indexes_.clear();
  locations_.clear();
  stores_.clear();
  buffers_.clear();
  full_fence_count_ = 0;
  at_full_fences_ = {};
  at_light_fences_ = {};
  at_heavy_fences_ = {};
}

// On x86 every load acquires and every store releases.
Order Memory::effective(Order order) const {
  return model_ == Model::weak || order == cpu::seq_cst ? order : cpu::acq_rel;
}

Index Memory::locate(Word word) {
  Index& index = location_indexes_[reinterpret_cast<uintptr_t>(word.address)];
  if (index == no_index) {
    index = static_cast<Index>(locations_.size());
    locations_.push_back({word, 0, no_index, 0});
    start_anew(index);
  } else if (locations_[index].shown != word.read()) [[unlikely]] {
    start_anew(index);
  }
  return index;
}

[[gnu::noinline]] void Memory::start_anew(Index location) {
  Location& place = locations_[location];
  if (place.buffered_count > 0) {
    std::erase_if(buffers_, [&](const Buffered& entry) { return entry.location == location; });
    place.buffered_count = 0;
  }
  place.shown = place.word.read();
  place.newest = static_cast<Index>(stores_.size());
  Store& store = stores_.emplace_back(place.shown, 0);
  store.released = {};
  store.seen_at = unseen;
}

void Memory::mark_seen(ThreadId thread, Store& store, Order order) const {
  store.seen_at[thread] = std::min(store.seen_at[thread], threads_[thread].clock[thread]);
  if (order != cpu::seq_cst || stepping_ == Stepping::loose) return;
  Epoch& in_total_order = store.seen_at[Clock::total_order];
  in_total_order = std::min(in_total_order, full_fence_count_ + 1);
}

void Memory::observe(ThreadId thread, Store& store, Order order) {
  if (have_loose_fences_ != 0) note_fenced_access(thread, store);
  mark_seen(thread, store, order);
  Thread& self = threads_[thread];
  (acquires(effective(order)) ? self.clock : self.for_acquire_fence).join(store.released);
}

Index Memory::make_store(Actor actor, uint64_t value, Order order) {
  const ThreadId thread = actor.point.thread;
  Thread& self = threads_[thread];
  Store& store = stores_.emplace_back(value, actor.step);
  store.seen_at = unseen;
  store.seen_at[thread] = self.clock[thread];
  if (have_loose_fences_ != 0) note_fenced_access(thread, store);
  if (order == cpu::seq_cst) store.seen_at[Clock::total_order] = full_fence_count_ + 1;
  if (releases(effective(order))) {
    store.released = self.clock;
    ++self.clock[thread];
  } else {
    store.released = self.at_release_fence;
  }
  return static_cast<Index>(stores_.size() - 1);
}

void Memory::append(Location& location, Index store) {
  stores_[store].older = location.newest;
  location.newest = store;
  location.shown = stores_[store].value;
  location.word.write(location.shown);
}

Memory::Seen Memory::load(Actor actor, Index index, Order order, bool insists) {
  const Location& location = locations_[index];
  if (location.buffered_count > 0) return load_past_buffers(actor, index);
  const Index chosen =
      model_ == Model::weak ? choose_visible(actor, location, order, insists) : location.newest;
  Store& store = stores_[chosen];
  observe(actor.point.thread, store, order);
  last_load_.step = store.step;
  return {store.value, chosen == location.newest ? 0 : stores_[location.newest].step};
}

// An access may not go back beyond a store that this clock knows of.
Clock Memory::horizon(ThreadId thread, const Location& location, Order order) const {
  Clock known = clock(thread);
  if (have_loose_fences_ != 0 && !known.reaches_any_of(stores_[location.newest].seen_at)) {
    known.join(past_in_any_fence_order(thread));
  }
  if (order == cpu::seq_cst) {
    known.join(at_full_fences_);
    known[Clock::total_order] = full_fence_count_ + 1;
  }
  return known;
}

Index Memory::choose_visible(Actor actor, const Location& location, Order order, bool insists) {
  const ThreadId thread = actor.point.thread;
  const Store& newest = stores_[location.newest];
  last_load_.may_have_lost_sight = false;
  if (newest.older == no_index || newest.seen_at[thread] != Clock::never) return location.newest;
  const Clock known = horizon(thread, location, order);
  std::array<Index, visible_stores_max> visible;
  uint32_t count = 0;
  for (Index at = location.newest; at != no_index && count < visible.size();) {
    visible[count++] = at;
    at = known.reaches_any_of(stores_[at].seen_at) ? no_index : stores_[at].older;
  }
  if (stepping_ != Stepping::free) {
    last_load_.may_have_lost_sight = count == visible.size();
    for (uint32_t at = 0; at < count; ++at)
      last_load_.visible_steps[at] = stores_[visible[at]].step;
  }
  if (insists && count > 1 && stores_[visible[count - 1]].seen_at[thread] != Clock::never) --count;
  return visible[count == 1 ? 0 : decisions_.answer(actor.point, Question::staleness, count)];
}

uint32_t Memory::store(Actor actor, Index index, uint64_t value, Order order) {
  const Index store = make_store(actor, value, order);
  Location& location = locations_[index];
  if (model_ == Model::weak && order != cpu::seq_cst) return insert(actor, location, store);
  if (model_ != Model::tso) {
    append(location, store);
    return 0;
  }
  buffers_.push_back({index, store, actor.point.thread});
  ++location.buffered_count;
  location.shown = value;
  location.word.write(value);
  if (order == cpu::seq_cst) drain(actor.point, actor.point.thread);
  return 0;
}

uint32_t Memory::insert(Actor actor, Location& location, Index store) {
  if (stores_[location.newest].seen_at[actor.point.thread] != Clock::never) {
    append(location, store);
    return 0;
  }
  const Clock known = horizon(actor.point.thread, location, cpu::relaxed);
  std::array<Index, visible_stores_max> successors;
  uint32_t count = 1;  // The first place is after all the others.
  Index at = location.newest;
  for (uint32_t depth = 1; depth < successors.size(); ++depth) {
    const Store& other = stores_[at];
    if (other.older == no_index || known.reaches_any_of(other.seen_at)) break;
    if (!other.is_update) successors[count++] = at;
    at = other.older;
  }
  const uint32_t place =
      count == 1 ? 0 : decisions_.answer(actor.point, Question::staleness, count);
  if (place == 0) {
    append(location, store);
    return 0;
  }
  Store& successor = stores_[successors[place]];
  stores_[store].older = successor.older;
  successor.older = store;
  return successor.step;
}

Memory::Seen Memory::load_newest(Actor actor, Index index, Order order) {
  const ThreadId thread = actor.point.thread;
  uint32_t missed = 0;
  if (!buffers_.empty()) {
    drain(actor.point, thread);
    let_others_drain(actor.point, index, actor.step, 0);
    missed = newest_buffered_step(index);
  }
  Store& store = stores_[locations_[index].newest];
  observe(thread, store, order);
  return {store.value, missed};
}

void Memory::write_back(Actor actor, Index index, uint64_t value, Order order) {
  Location& location = locations_[index];
  const Index store = make_store(actor, value, order);
  stores_[store].is_update = true;
  stores_[store].released.join(stores_[location.newest].released);  // A release sequence.
  append(location, store);
}

void Memory::fence(Actor actor, Order order) {
  const ThreadId thread = actor.point.thread;
  Thread& self = threads_[thread];
  if (acquires(order)) self.clock.join(self.for_acquire_fence);
  if (order == cpu::seq_cst) drain(actor.point, thread);
  if (order == cpu::seq_cst && stepping_ == Stepping::loose && model_ == Model::weak) {
    loose_fences_[thread].push_back(self.clock);
    have_loose_fences_ |= only(thread);
  }
  if (order == cpu::seq_cst && stepping_ != Stepping::loose) {
    self.clock.join(at_full_fences_);
    self.clock[Clock::total_order] = ++full_fence_count_;
    at_full_fences_ = self.clock;
  }
  if (releases(order)) {
    self.at_release_fence = self.clock;
    ++self.clock[thread];
  }
}

// The waker has just run a full fence, and the sleeper runs one too.
void Memory::wake(Actor actor, ThreadId sleeper) {
  threads_[sleeper].clock.join(threads_[actor.point.thread].at_release_fence);
  Point point = {sleeper, 0, 0};  // Its buffer is empty, so it has nothing to decide.
  fence({point, actor.step}, cpu::seq_cst);
}

// It is ordered against heavy fences, and against nothing else.
void Memory::light_fence(Actor actor) {
  const ThreadId thread = actor.point.thread;
  Thread& self = threads_[thread];
  self.clock.join(at_heavy_fences_);
  at_light_fences_.join(self.clock);
  at_light_fences_.join(self.for_acquire_fence);
  at_light_fences_[Clock::total_order] = 0;
  ++self.clock[thread];
}

void Memory::heavy_fence(Actor actor) {
  drain_all(actor.point);
  threads_[actor.point.thread].clock.join(at_light_fences_);
  fence(actor, cpu::seq_cst);
  at_heavy_fences_.join(threads_[actor.point.thread].at_release_fence);
}

void Memory::synchronise(ThreadSet threads) {
  Clock all = {};
  for (ThreadSet rest = threads; rest != 0; rest &= rest - 1) all.join(clock(first_of(rest)));
  for (ThreadSet rest = threads; rest != 0; rest &= rest - 1) {
    threads_[first_of(rest)].clock = all;
    ++threads_[first_of(rest)].clock[first_of(rest)];
  }
}

void Memory::describe(ThreadSet unfinished, State& state) const {
  for (ThreadSet rest = unfinished; rest != 0; rest &= rest - 1) {
    state.add_thread(clock(first_of(rest)));
  }
  for (ThreadSet rest = unfinished; rest != 0; rest &= rest - 1) {
    Thread own = threads_[first_of(rest)];
    own.for_acquire_fence.join(own.clock);
    state.add_clock(own.for_acquire_fence);
    state.add_clock(own.at_release_fence);
  }
  for (const Clock& at_fences : {at_full_fences_, at_light_fences_, at_heavy_fences_}) {
    state.add_clock(at_fences);
  }
  std::vector<Buffered> buffers = buffers_;
  std::ranges::stable_sort(buffers, {}, &Buffered::thread);
  for (const Buffered& entry : buffers) {
    const auto address = reinterpret_cast<uintptr_t>(locations_[entry.location].word.address);
    state.add({entry.thread, address, stores_[entry.store].value});
    state.add_clock(stores_[entry.store].released);
  }

  std::vector<Location> locations = locations_;
  std::ranges::sort(locations, {}, [](const Location& location) { return location.word.address; });
  std::vector<const Store*> not_known_to_all;
  for (const Location& location : locations) {
    state.add({reinterpret_cast<uintptr_t>(location.word.address), location.shown});
    Index at = location.newest;
    for (uint32_t depth = 0; depth < visible_stores_max; ++depth, at = stores_[at].older) {
      const Store& store = stores_[at];
      const bool is_last =
          model_ != Model::weak || store.older == no_index || state.is_known_to_all(store.seen_at);
      state.add({store.value, is_last ? 2U : store.is_update});
      state.add_clock(store.released);
      if (is_last) break;
      not_known_to_all.push_back(&store);
    }
  }
  for (const Store* store : not_known_to_all) {
    state.add(
        {state.who_knows(store->seen_at), store->seen_at[Clock::total_order] != Clock::never});
  }
}

// Loose fences.

// What happens before a full fence that happens before the thread's next access.
Clock Memory::fenced_past(ThreadId thread) const {
  Clock past = {};
  for (ThreadSet rest = have_loose_fences_; rest != 0; rest &= rest - 1) {
    const ThreadId other = first_of(rest);
    const std::vector<Clock>& fences = loose_fences_[other];
    const auto last = std::find_if(fences.rbegin(), fences.rend(), [&](const Clock& fence) {
      return fence[other] <= clock(thread)[other];
    });
    if (last != fences.rend()) past.join(*last);
  }
  return past;
}

[[gnu::noinline]] void Memory::note_fenced_access(ThreadId thread, const Store& store) {
  fenced_pasts_.resize(stores_.size());
  fenced_pasts_[&store - stores_.data()].join(fenced_past(thread));
}

// A fence comes before another in any order if an access after the one used an older store than an
// access before the other.
[[gnu::noinline]] Clock Memory::past_in_any_fence_order(ThreadId thread) const {
  Clock past = fenced_past(thread);
  for (Clock before = {}; std::memcmp(&before, &past, sizeof(Clock)) != 0;) {
    before = past;
    for (const Location& location : locations_) {
      bool knows_newer = false;
      for (Index at = location.newest; at != no_index; at = stores_[at].older) {
        if (knows_newer && at < fenced_pasts_.size()) past.join(fenced_pasts_[at]);
        knows_newer = knows_newer || past.reaches_any_of(stores_[at].seen_at);
      }
    }
  }
  return past;
}

// Store buffers.

ThreadSet Memory::buffering() const {
  ThreadSet threads = 0;
  for (const Buffered& entry : buffers_) threads |= only(entry.thread);
  return threads;
}

Memory::Flushed Memory::flush_oldest(Point& point, ThreadId thread) {
  const Buffered oldest = *std::ranges::find(buffers_, thread, &Buffered::thread);
  drain_through(point, oldest, 0);
  return {locations_[oldest.location].word.address, stores_[oldest.store].step};
}

[[gnu::noinline]] Memory::Seen Memory::load_past_buffers(Actor actor, Index location) {
  const ThreadId thread = actor.point.thread;
  const auto foreign = [&](const Buffered& entry) {
    return entry.location == location && entry.thread != thread;
  };
  if (std::ranges::any_of(buffers_, foreign)) {
    let_others_drain(actor.point, location, actor.step, 0);
  }
  Index chosen = locations_[location].newest;
  for (const Buffered& entry : buffers_) {
    if (entry.location == location && entry.thread == thread) chosen = entry.store;
  }
  Store& store = stores_[chosen];
  observe(thread, store, cpu::acquire);
  const uint32_t newest = newest_buffered_step(location);
  return {store.value, newest > store.step ? newest : 0};
}

uint32_t Memory::newest_buffered_step(Index location) const {
  uint32_t step = 0;
  for (const Buffered& entry : buffers_) {
    if (entry.location == location) step = stores_[entry.store].step;
  }
  return step;
}

// Decides which buffered stores to the location reach it before the access of `step` does. Usually
// those do that were made before it.
// NOLINTNEXTLINE(misc-no-recursion): each level excludes one more thread.
[[gnu::noinline]] void Memory::let_others_drain(Point& point, Index location, uint32_t step,
                                                ThreadSet excluded) {
  constexpr Buffered none = {no_index, no_index, no_thread};
  while (stepping_ == Stepping::free && locations_[location].buffered_count > 0) {
    std::array<Buffered, threads_max + 1> options = {none};
    uint32_t count = 1;
    ThreadSet listed = excluded;
    for (const Buffered& entry : buffers_) {
      if (entry.location != location || (listed & only(entry.thread)) != 0) continue;
      listed |= only(entry.thread);
      options[count++] = entry;
    }
    if (count == 1) return;
    if (stores_[options[1].store].step < step) std::swap(options[0], options[1]);
    const Buffered chosen = options[decisions_.answer(point, Question::staleness, count)];
    if (chosen.thread == no_thread) return;
    drain_through(point, chosen, excluded);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as above.
[[gnu::noinline]] void Memory::drain_through(Point& point, Buffered last, ThreadSet excluded) {
  while (true) {
    auto oldest = std::ranges::find(buffers_, last.thread, &Buffered::thread);
    if (oldest == buffers_.end() || oldest->store > last.store) return;
    const Buffered entry = *oldest;
    Location& location = locations_[entry.location];
    if (location.shown != location.word.read()) {
      start_anew(entry.location);
      continue;
    }
    let_others_drain(point, entry.location, stores_[entry.store].step,
                     excluded | only(entry.thread));
    buffers_.erase(std::ranges::find(buffers_, entry.store, &Buffered::store));
    if (--location.buffered_count == 0) {
      append(location, entry.store);
    } else {
      location.newest = entry.store;
    }
  }
}

void Memory::drain(Point& point, ThreadId thread) {
  if (!buffers_.empty()) drain_through(point, {no_index, no_index, thread}, 0);
}

void Memory::drain_all(Point& point) {
  while (!buffers_.empty()) drain_through(point, buffers_.front(), 0);
}

}  // namespace shmlab::checker
