// Finds two accesses to one byte that nothing orders, of which one writes and one is not atomic.
// Few bytes are used both ways, so an atomic access only notes its time unless they are.
#pragma once

#include "daemon/checker/address_map.hpp"
#include "daemon/checker/state.hpp"
#include "daemon/checker/step.hpp"

namespace shmlab::checker {

struct Race {
  const void* address;
  uint32_t earlier_step;
};

class RaceDetector {
 public:
  struct Access {
    bool writes;
    ThreadId thread;
    uint32_t step;
    const Clock& clock;
  };

  void reset();
  // Both return false if the access races, and race() then says with which.
  bool note_plain(const void* address, size_t bytes, const Access& access);
  // `index` numbers the words from 0 as they are first used.
  bool note_atomic(Index index, Word word, const Access& access);
  const Race& race() const { return race_; }

  // After the memory's part. It leaves out atomic accesses, which matter only if `has_mixed_use`.
  void describe(State& state) const;
  bool has_mixed_use() const;

 private:
  using Bytes = uint64_t;  // A bit for each byte of a cache line.

  struct Moment {
    Epoch epoch;
    uint32_t step;
  };
  struct Line {
    uintptr_t address;
    Bytes plain_bytes = 0;
    Bytes atomic_bytes = 0;
    Index first_record = no_index;
    Index first_word = no_index;
  };
  // A plain access that no later one has made irrelevant.
  struct Record {
    Bytes bytes;
    Moment moment;
    Index next;
    ThreadId thread;
    bool writes;
  };
  struct AtomicWord {
    // Leaves `last` as it is, since `users` says which entries count.
    AtomicWord(Bytes own_bytes, Index own_line, Index next_word)
        : bytes(own_bytes), line(own_line), next(next_word) {}

    Bytes bytes;
    Index line;
    Index next;
    std::array<ThreadSet, 2> users = {};  // Readers, then writers.
    std::array<std::array<Moment, threads_max>, 2> last;
  };

  Index line_at(uintptr_t address);
  void add_word(Word word);
  bool note_in_line(Line& line, Bytes bytes, const Access& access);
  bool clear_of_records(const Line& line, Bytes bytes, const Access& access);
  bool clear_of_words(const Line& line, Bytes bytes, const Access& access);
  bool report(const Line& line, Bytes common, Moment earlier);

  AddressMap line_indexes_;
  std::vector<Line> lines_;
  std::vector<Record> records_;
  std::vector<AtomicWord> words_;
  Race race_ = {};
};

}  // namespace shmlab::checker
