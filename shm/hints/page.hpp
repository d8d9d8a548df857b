// A heap page in PostgreSQL's layout, for a table of two integer columns.
#pragma once

#include <array>

#include "shm/core/shape.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {

using Lsn = uint64_t;
using FullXid = uint64_t;  // An XID with the number of times that XIDs have wrapped around.

namespace infomask {
constexpr uint16_t round = 0x00ff;  // In which the hints were set: rule 7 of README.md.
constexpr uint16_t xmin_committed = 0x0100;
constexpr uint16_t xmin_invalid = 0x0200;
constexpr uint16_t xmax_committed = 0x0400;
constexpr uint16_t xmax_invalid = 0x0800;
constexpr uint16_t updated = 0x2000;  // No hint: an update made this version.

constexpr uint16_t of_xmin = xmin_committed | xmin_invalid;
constexpr uint16_t of_xmax = xmax_committed | xmax_invalid;
constexpr uint16_t of_hints = round | of_xmin | of_xmax;
// `xmax_invalid` stays, since a new tuple has it too.
constexpr uint16_t lost_with_round = of_hints & ~xmax_invalid;
}  // namespace infomask

struct TupleXids {
  uint32_t xmin;
  uint32_t xmax;
  uint32_t xmin_epoch;  // Where PostgreSQL has the command number; it saves freezing.

  FullXid inserter() const { return FullXid{xmin_epoch} << 32 | xmin; }
};

struct Tuple {
  cpu::Plain<TupleXids> xids;  // Changed under the exclusive content lock.
  std::array<uint16_t, 3> ctid;
  uint16_t column_count;
  cpu::Atomic<uint16_t> infomask;  // Relaxed everywhere: a plain access in PostgreSQL.
  uint8_t header_bytes;
  uint8_t unused;
  uint32_t key;                       // Never changes.
  cpu::Plain<uint32_t> update_count;  // Changed under the exclusive content lock.
};
static_assert(sizeof(Tuple) == 32);

struct LinePointer {
  uint32_t offset : 15;
  uint32_t flags : 2;
  uint32_t bytes : 15;
};

struct alignas(cpu::line_bytes) HeapPage {
  static constexpr size_t bytes = 8192;
  static constexpr uint32_t rows_max = 226;

  cpu::Atomic<Lsn> lsn;           // Changed under the exclusive content lock.
  cpu::Plain<uint16_t> checksum;  // Set by whoever writes the page; stale in a buffer.
  uint16_t flags;
  uint16_t lower;
  uint16_t upper;
  uint16_t special;
  uint16_t size_and_version;
  uint32_t prune_xid;
  std::array<LinePointer, rows_max> line_pointers;  // They never change.
  std::array<std::byte, 32> gap;
  std::array<Tuple, rows_max> tuples;  // Filled from the end.
  SHMLAB_FIELDS(lsn, checksum, line_pointers)

  Tuple& tuple(uint32_t slot) {
    return *reinterpret_cast<Tuple*>(reinterpret_cast<std::byte*>(this) +
                                     line_pointers[slot].offset);
  }
  // By position alone, for checks, which cannot trust the line pointers.
  static constexpr size_t position_of(uint32_t slot) { return rows_max - 1 - slot; }

  static Shape shape();  // Names every tuple's fields as well.
};
static_assert(sizeof(HeapPage) == HeapPage::bytes);

// What became of each row while the table was loaded. A few are dead, so that hints matter.
enum class RowFate : uint8_t { inserted, deleted, insert_aborted, delete_aborted };

constexpr RowFate fate_of(uint32_t slot) {
  constexpr uint32_t period = 64;
  if (slot % period == 1) return RowFate::deleted;
  if (slot % period == 22) return RowFate::insert_aborted;
  return slot % period == 43 ? RowFate::delete_aborted : RowFate::inserted;
}
// The slot before a dead one is always live.
constexpr bool is_live(uint32_t slot) {
  return fate_of(slot) != RowFate::deleted && fate_of(slot) != RowFate::insert_aborted;
}
constexpr uint32_t key_of(uint32_t block, uint32_t slot) {
  return block * HeapPage::rows_max + slot + 1;
}

// All of these are outside the schedule.

// A freshly loaded page, with no hints.
void format_page(HeapPage& page, uint32_t block, uint32_t rows);
// Whether they differ in nothing but hints and the checksum.
bool same_but_for_hints(const HeapPage& one, const HeapPage& other);
// Fails the run if a hint is untrue, if one tells of a commit past `flushed`, or if anything has
// changed that neither hints nor updates may change.
void audit_page(const HeapPage& page, uint32_t block, uint32_t rows, Lsn flushed);

}  // namespace shmlab
