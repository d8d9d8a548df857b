// What one turn of a complete search did that others could notice, and which turns commute.
#pragma once

#include "daemon/checker/clock.hpp"

namespace shmlab::checker {

// Turns go to agents: the threads, and under tso their store buffers.
using Agent = ThreadId;
using AgentSet = ThreadSet;
constexpr Agent first_buffer = 16;
constexpr size_t agents_max = 32;

struct Footprint {
  // A `look` is a load under weak that may be stale. Made after a store, it can still return all
  // that it could have before, so only the other order is worth reversing.
  enum class Use : uint8_t { none, look, read, write };

  const void* word = nullptr;
  Use use = Use::none;
  bool is_futex_call = false;
  bool fences = false;          // With a fence whose place among the others matters.
  bool in_total_order = false;  // A seq_cst access whose place among the fences matters.
  bool touches_all = false;     // It used memory that no word stands for.

  // What it had to wait for, and what had to wait for it. No schedule reverses these.
  uint32_t after_step = 0;
  AgentSet follows = 0;  // The last turn of each.
  AgentSet releases = 0;

  bool is_private() const { return word == nullptr && !fences && !touches_all; }
};

// Whether making `second` before `first` could give something new.
inline bool conflict(const Footprint& first, const Footprint& second) {
  using Use = Footprint::Use;
  if (first.touches_all || second.touches_all) return true;
  if (first.fences && (second.fences || second.in_total_order)) return true;
  if (first.in_total_order && second.fences) return true;
  if (first.word != second.word) return false;
  if (first.in_total_order && second.in_total_order) return true;
  if (first.is_futex_call && second.is_futex_call) return true;
  if (first.use == Use::none) return false;
  return second.use == Use::write || (first.use == Use::write && second.use == Use::read);
}

}  // namespace shmlab::checker
