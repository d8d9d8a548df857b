// Places in the log, and what a record holds.
#pragma once

#include <cstdint>

namespace shmlab {

// Counts the bytes of records, without the headers of pages. The log starts after 0.
using WalPosition = uint64_t;
using WalWord = uint64_t;  // Records start on one, and take a whole number of them.
constexpr WalPosition no_wal_position = 0;

// A record is its length, the start of the one before, and words that follow from their places.
struct WalRecord {
  static constexpr uint32_t bytes_min = 2 * sizeof(WalWord);

  WalPosition start;
  WalPosition end;
  WalPosition previous;

  WalWord word_at(WalPosition position) const {
    if (position == start) return end - start;
    return position == start + sizeof(WalWord) ? previous : ~position;
  }
};

// Follows the log word by word, as recovery would.
struct WalReader {
  WalPosition position;
  WalRecord record;  // The one that `position` lies in, or ends.

  static WalReader starting_at(WalPosition start) {
    return {start, {.start = no_wal_position, .end = start}};
  }

  // False if the word is not the one that belongs here.
  bool accept(WalWord word) {
    if (position == record.end) {
      if (word < WalRecord::bytes_min || word % sizeof(WalWord) != 0) return false;
      record = {.start = position, .end = position + word, .previous = record.start};
    }
    if (word != record.word_at(position)) return false;
    position += sizeof(WalWord);
    return true;
  }
};

}  // namespace shmlab
