// A CPU's stores on their way to its cache, in order, as on x86. The CPU runs on meanwhile, so a
// miss on a store is paid only at the next fence or atomic operation, or by whoever waits for it.
//
// An atomic word changes when its store leaves the buffer. Plain data has no racing readers, so the
// caller writes it at once, and only the line's move is delayed.
#pragma once

#include "daemon/model/caches.hpp"
#include "shm/cpu/virtual_cpu.hpp"

namespace shmlab::sim {

class StoreBuffer {
 public:
  StoreBuffer(Caches& caches, Agenda& agenda, uint32_t cpu, uint32_t core)
      : caches_(&caches), agenda_(&agenda), cpu_(cpu), core_(core) {}

  bool empty() const { return pushed_ == committed_; }
  bool full() const { return pushed_ - committed_ == capacity; }
  uint64_t pushed() const { return pushed_; }
  uint64_t committed() const { return committed_; }
  // When the lines that write() took without queueing will all have arrived.
  Ticks done_at() const { return done_at_; }

  // The word as this CPU sees it.
  uint64_t read(Word word) const {
    for (uint64_t number = pushed_; number != committed_;) {
      const Store& store = stores_[--number % capacity];
      if (store.word.address == word.address && store.word.bytes == word.bytes) return store.value;
    }
    return word.read();
  }

  // Neither may be called on a full buffer.
  void store(Line& line, Extent extent, Word word, uint64_t value, Ticks time) {
    const Store store = {&line, extent, word, value, time, std::max(time, done_at_)};
    if (empty() && done_at_ <= time && caches_->holds(core_, line, true, time)) {
      commit(store, time);
    } else {
      push(store);
    }
  }
  void write(Line& line, Extent extent, Ticks time) {
    if (line.traffic == 0 && line.owner == core_ + 1) {
      line.used |= extent.parts;
    } else {
      write_slowly(line, extent, time);
    }
  }

  // Makes the CPU's process due once the buffer is empty.
  void resume_when_empty() { awaited_ = true; }
  // Its slot is due, and has any line that it asked for.
  void advance(Ticks time);

 private:
  static constexpr uint64_t capacity = 16;

  struct Store {
    Line* line;
    Extent extent;
    Word word;  // Without an address for plain data.
    uint64_t value;
    Ticks issued_at;
    Ticks not_before;
  };

  void write_slowly(Line& line, Extent extent, Ticks time);
  void push(const Store& store);
  void commit(const Store& store, Ticks time) {
    if (store.word.address != nullptr) store.word.write(store.value);
    store.line->used |= store.extent.parts;
    if (store.line->traffic != 0) caches_->wrote(*store.line, time, true, false);
  }

  Caches* caches_;
  Agenda* agenda_;
  uint32_t cpu_;
  uint32_t core_;
  uint64_t pushed_ = 0;
  uint64_t committed_ = 0;
  Ticks done_at_ = 0;
  bool awaited_ = false;
  bool fetching_ = false;
  std::array<Store, capacity> stores_ = {};
};

}  // namespace shmlab::sim
