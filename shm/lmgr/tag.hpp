// What can be locked, and in which modes.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "shm/core/random.hpp"

namespace shmlab {

enum class LockMode : uint8_t {
  access_share,
  row_share,
  row_exclusive,
  share_update_exclusive,
  share,
  share_row_exclusive,
  exclusive,
  access_exclusive,
};
constexpr size_t lock_mode_count = 8;

using LockModes = uint8_t;  // A set of them.
constexpr size_t index_of(LockMode mode) { return static_cast<size_t>(mode); }
constexpr LockModes only(LockMode mode) { return static_cast<LockModes>(1U << index_of(mode)); }

template <typename Visit>
void for_each_mode(LockModes modes, Visit visit) {
  for (; modes != 0; modes &= modes - 1) visit(static_cast<LockMode>(std::countr_zero(modes)));
}

constexpr LockModes conflicts_of(LockMode mode) {
  constexpr std::array<LockModes, lock_mode_count> table = {0b1000'0000, 0b1100'0000, 0b1111'0000,
                                                            0b1111'1000, 0b1110'1100, 0b1111'1100,
                                                            0b1111'1110, 0b1111'1111};
  return table[index_of(mode)];
}

// Of a relation. Weak modes conflict only with strong ones.
constexpr size_t weak_mode_count = 3;
constexpr bool is_weak(LockMode mode) { return index_of(mode) < weak_mode_count; }
constexpr bool is_strong(LockMode mode) { return mode >= LockMode::share; }

using RelationId = uint32_t;  // Small, since each process has a table by it.

// It has the real one's 16 bytes.
struct LockTag {
  enum class Kind : uint32_t { relation, tuple, transaction };

  Kind kind;
  uint32_t object;   // The relation, or the XID.
  uint32_t row = 0;  // For a relation, its database.
  uint32_t version = 0;

  static LockTag of_relation(uint32_t database, RelationId relation) {
    return {Kind::relation, relation, database};
  }
  static LockTag of_transaction(uint32_t xid) { return {Kind::transaction, xid}; }

  uint32_t hash() const {
    const uint64_t first = uint64_t{object} << 32 | static_cast<uint32_t>(kind);
    return static_cast<uint32_t>(Random(first, uint64_t{row} << 32 | version).next());
  }
  bool operator==(const LockTag&) const = default;
};

}  // namespace shmlab
