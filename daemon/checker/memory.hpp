// The three memory models. Each word has a list of its stores, newest first, and each thread a
// clock of what happens before it. docs/checker.md says what each model leaves out.
//
//   sc    A load reads the newest store.
//   tso   A store waits in its thread's buffer. When it leaves is decided only once that matters:
//         when another thread uses the same word.
//   weak  A load may read any store back to the newest that its clock knows of, and a store may
//         take its place anywhere after that one.
//
// The word itself always shows its newest store, which is what `peek` and bulk reads get. If it is
// found to have changed by other means, such as a page being copied over it, its list starts anew.
#pragma once

#include "daemon/checker/address_map.hpp"
#include "daemon/checker/decisions.hpp"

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

  Memory(Model model, Decisions& decisions) : model_(model), decisions_(decisions) {}

  void reset(size_t thread_count);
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
  void light_fence(Actor actor);
  void heavy_fence(Actor actor);
  void drain_all(Point& point);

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

  Epoch full_fence_count_ = 0;
  Clock at_full_fences_ = {};
  Clock at_light_fences_ = {};
  Clock at_heavy_fences_ = {};
};

}  // namespace shmlab::checker
