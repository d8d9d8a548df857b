// What makes two requests the same page, whatever the format.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shmlab {

// A number stands for itself. Anything else is hashed to 95 bits, so that a long name costs no
// memory; the odds that any two of a billion names share a key are 1 in 10^11.
struct PageKey {
  uint64_t low;
  uint32_t high = 0;  // Odd for a hash, and 0 for a number.
};

// A page of a PostgreSQL server, as its WAL, its probes and pg_buffercache all name it.
struct BufferTag {
  uint32_t tablespace;
  uint32_t database;
  uint32_t relfilenode;
  uint32_t fork;
  uint32_t block;
};

PageKey key_of(std::string_view word);
PageKey key_of(const BufferTag& tag);
PageKey key_within(PageKey outer, PageKey inner);  // Such as a block within a file.

constexpr std::array<std::string_view, 4> fork_names = {"main", "fsm", "vm", "init"};
// The position of a fork in that order, which is PostgreSQL's.
std::optional<uint32_t> fork_named(std::string_view name);

// Decimal, or hexadecimal after "0x". pandas adds ".0" in a column that has empty cells.
std::optional<uint64_t> whole_number(std::string_view text);

}  // namespace shmlab
