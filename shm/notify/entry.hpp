// Positions in the queue, and the bytes of an entry.
#pragma once

#include <compare>
#include <cstring>
#include <string_view>

#include "shm/core/proc.hpp"
#include "shm/procarray/snapshot.hpp"

namespace shmlab::notify {

using DatabaseId = uint32_t;
constexpr DatabaseId no_database = 0;  // Marks a filler.

constexpr uint32_t queue_page_bytes = page_bytes;

// The channel follows, then the payload, each with a zero byte after it.
struct EntryHeader {
  uint32_t bytes;
  DatabaseId database;
  Xid xid;
  ProcNumber sender;
};

constexpr uint32_t entry_align = 4;
constexpr uint32_t entry_bytes(size_t channel_bytes, size_t payload_bytes) {
  return static_cast<uint32_t>(
      round_up(sizeof(EntryHeader) + channel_bytes + 1 + payload_bytes + 1, entry_align));
}
constexpr uint32_t entry_bytes_min = entry_bytes(0, 0);
constexpr uint32_t page_entries_max = queue_page_bytes / entry_bytes_min;
static_assert(entry_bytes_min == 20 && page_entries_max == 409);

// A page and an offset within it. Pages are numbered from 0 and never wrap, as in PostgreSQL 18.
class Position {
 public:
  constexpr Position() = default;
  constexpr Position(uint64_t page, uint32_t offset) : byte_(page * queue_page_bytes + offset) {}

  constexpr uint64_t page() const { return byte_ / queue_page_bytes; }
  constexpr uint32_t offset() const { return byte_ % queue_page_bytes; }
  constexpr uint32_t room() const { return queue_page_bytes - offset(); }
  constexpr uint64_t bytes_after(Position earlier) const { return byte_ - earlier.byte_; }
  constexpr uint64_t pages_after(Position earlier) const { return page() - earlier.page(); }

  // Skips the end of a page that has no room left for even a filler.
  constexpr Position after_entry(uint32_t bytes) const {
    return room() - bytes < entry_bytes_min ? Position(page() + 1, 0)
                                            : Position(page(), offset() + bytes);
  }

  constexpr auto operator<=>(const Position&) const = default;

 private:
  uint64_t byte_ = 0;
};

}  // namespace shmlab::notify
