// Where guests' time has gone within a window.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "config/base/units.hpp"

namespace shmlab::sim {

struct Profile {
  // One piece of code's use of one address.
  struct Key {
    uint64_t address;
    std::array<uint64_t, 3> code;  // From the innermost function outwards.
    bool by_client;

    auto operator<=>(const Key&) const = default;
  };
  struct Use {
    Nanoseconds time_lost = 0;  // Waiting for its line, or spinning.
    // If it changed the word by compare-and-exchange: the eight bytes below that word, which may
    // say what it belongs to.
    std::optional<uint64_t> bytes_before_swap;
    uint64_t spins = 0;
    uint64_t naps = 0;          // Sleeps within a spin loop.
    Nanoseconds spin_time = 0;  // With those.
  };
  struct Swaps {
    uint64_t count = 0;
    uint64_t after_waiting = 0;
  };
  struct Wait {
    uint64_t sleeps = 0;
    Nanoseconds time = 0;
    Nanoseconds client_time = 0;
  };

  struct Hash {
    size_t operator()(const Key& key) const {
      return (key.address * 0x9e3779b97f4a7c15 >> 20) + key.code[0] * 31 + key.code[1] +
             key.code[2];
    }
  };

  Nanoseconds opened_at = 0;
  std::unordered_map<Key, Use, Hash> uses;  // Of the lines that move often.
  std::unordered_map<Key, Swaps, Hash>
      swaps;  // All, with those eight bytes in place of an address.
  std::map<std::string, Wait, std::less<>> waits;  // By the program's label.
};

}  // namespace shmlab::sim
