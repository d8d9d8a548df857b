// The three memory models. Each word has a list of its stores, newest first, and each thread a
// clock of what happens before it. docs/checker.md says what each model leaves out.
//
//   sc    A load reads the newest store.
//   tso   A store waits in its thread's buffer. When it leaves is decided only once that matters:
//         when another thread uses the same word.
//   weak  A load may read any store back to the newest that its clock knows of, and a store may
//         take its place anywhere after that one.
//
// A complete search first tries a loose version of each model, which allows all that the real one
// does, but in which it does not matter when a full fence runs. Such a fence orders nothing for the
// race detector beyond acquire and release. Under weak, it only forbids what no order of the fences
// would allow, as in RC11 (Lahav and others, 2017), and is not ordered against seq_cst accesses.
//
// The word itself always shows its newest store, which is what `peek` and bulk reads get. If it is
// found to have changed by other means, such as a page being copied over it, its list starts anew.
#pragma once

#include "daemon/checker/address_map.hpp"
#include "daemon/checker/decisions.hpp"
#include "daemon/checker/state.hpp"

namespace shmlab::checker {

class Memory {
 public:
  // Who acts, and at which step.
  struct Actor {
    Point& point;
    uint32_t step;
  };
  struct Seen {
    uint64_t value;
    uint32_t missed;  // The step of a newer store, or 0.
  };

  static constexpr uint32_t visible_stores_max = 8;
  // Of a load under weak.
  struct LoadDetails {
    uint32_t step;             // Of the store that it read.
    bool may_have_lost_sight;  // Of older stores, because newer ones have filled its view.
    std::array<uint32_t, visible_stores_max> visible_steps;  // By answer, while it asks.
  };
  struct Flushed {
    const void* address;
    uint32_t step;
  };

  Memory(Model model, Decisions& decisions) : model_(model), decisions_(decisions) {}

  // Unless stepping is free, a store leaves its buffer only when its own thread or flush_oldest()
  // says.
  void reset(size_t thread_count, Stepping stepping);
  const Clock& clock(ThreadId thread) const { return threads_[thread].clock; }

  // Words are numbered from 0 as they are first used.
  Index locate(Word word);

  // One that `insists` has read the word before, and takes a newer store if there is any.
  Seen load(Actor actor, Index index, Order order, bool insists);
  // Returns the step of an earlier store that overwrites this one, or 0.
  uint32_t store(Actor actor, Index index, uint64_t value, Order order);
  // The first half of a read-modify-write. The second is write_back(), or nothing.
  Seen load_newest(Actor actor, Index index, Order order);
  void write_back(Actor actor, Index index, uint64_t value, Order order);

  void fence(Actor actor, Order order);
  void wake(Actor actor, ThreadId sleeper);
  void light_fence(Actor actor);
  void heavy_fence(Actor actor);
  void drain_all(Point& point);
  size_t word_count() const { return locations_.size(); }

  // The rest is for a complete search.
  uint64_t newest_value(Word word) { return stores_[locations_[locate(word)].newest].value; }
  const LoadDetails& last_load() const { return last_load_; }
  bool has_no_buffers() const { return model_ != Model::tso; }
  ThreadSet buffering() const;
  Flushed flush_oldest(Point& point, ThreadId thread);
  void describe(ThreadSet unfinished, State& state) const;  // Not for the loose model.
  // Orders all that these threads have done before all that they will do.
  void synchronise(ThreadSet threads);

 private:
  struct Store {
    // Leaves the clocks to the caller: zeroing them first would cost as much as a whole step.
    Store(uint64_t new_value, uint32_t at_step) : value(new_value), step(at_step) {}

    Clock released;  // What a reader that acquires gets to know.
    Clock seen_at;   // When each thread first wrote or read it.
    uint64_t value;
    uint32_t step;
    Index older = no_index;
    bool is_update = false;  // Nothing may come between it and the older one.
  };
  struct Location {
    Word word;
    uint64_t shown;
    Index newest;
    uint32_t buffered_count;
  };
  struct Buffered {
    Index location;
    Index store;
    ThreadId thread;
  };
  struct Thread {
    Clock clock;
    Clock at_release_fence;
    Clock for_acquire_fence;
  };

  void start_anew(Index location);
  Index make_store(Actor actor, uint64_t value, Order order);
  void append(Location& location, Index store);
  void observe(ThreadId thread, Store& store, Order order);
  void mark_seen(ThreadId thread, Store& store, Order order) const;
  Order effective(Order order) const;

  Index choose_visible(Actor actor, const Location& location, Order order, bool insists);
  Clock horizon(ThreadId thread, const Location& location, Order order) const;
  Clock fenced_past(ThreadId thread) const;
  Clock past_in_any_fence_order(ThreadId thread) const;
  void note_fenced_access(ThreadId thread, const Store& store);
  uint32_t insert(Actor actor, Location& location, Index store);

  Seen load_past_buffers(Actor actor, Index location);
  void let_others_drain(Point& point, Index location, uint32_t step, ThreadSet excluded);
  void drain_through(Point& point, Buffered last, ThreadSet excluded);
  void drain(Point& point, ThreadId thread);
  uint32_t newest_buffered_step(Index location) const;

  Model model_;
  Decisions& decisions_;
  std::array<Thread, threads_max> threads_ = {};
  AddressMap location_indexes_;
  std::vector<Location> locations_;
  std::vector<Store> stores_;
  std::vector<Buffered> buffers_;  // Of all threads, oldest first.

  Stepping stepping_ = Stepping::free;
  // Both for the loose model under weak: each thread's clock at each of its full fences, and for
  // each store, the join of those that happen before an access to it.
  std::array<std::vector<Clock>, threads_max> loose_fences_;
  std::vector<Clock> fenced_pasts_;
  ThreadSet have_loose_fences_ = 0;
  LoadDetails last_load_ = {};

  Epoch full_fence_count_ = 0;
  Clock at_full_fences_ = {};
  Clock at_light_fences_ = {};
  Clock at_heavy_fences_ = {};
};

}  // namespace shmlab::checker
