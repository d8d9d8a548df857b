#include "daemon/model/store_buffer.hpp"

namespace shmlab::sim {

void StoreBuffer::write_slowly(Line& line, Extent extent, Ticks time) {
  if (line.traffic == 0) {
    const Ticks start = std::max(time, done_at_);
    const Need need = {.line = &line, .extent = extent, .write = true, .head_start = start - time};
    done_at_ = start + caches_->take(store_slot(cpu_), need, start);
  } else if (Store& last = stores_[(pushed_ - 1) % capacity]; !empty() && last.line == &line) {
    last.extent.parts |= extent.parts;
  } else {
    store(line, extent, {}, 0, time);
  }
}

void StoreBuffer::push(const Store& store) {
  const bool was_empty = empty();
  stores_[pushed_++ % capacity] = store;
  if (was_empty) advance(store.issued_at);
}

void StoreBuffer::advance(Ticks time) {
  for (; !empty(); ++committed_) {
    const Store& store = stores_[committed_ % capacity];
    if (store.not_before > time) return agenda_->set(store_slot(cpu_), store.not_before);
    if (!std::exchange(fetching_, false) && !caches_->holds(core_, *store.line, true, time)) {
      fetching_ = true;
      // A line that nobody else is after was being fetched while the store waited its turn.
      const Ticks head_start = store.line->traffic == 0 ? time - store.issued_at : 0;
      return caches_->request(store_slot(cpu_), {store.line, store.extent, true, 0, head_start},
                              time);
    }
    commit(store, time);
  }
  if (std::exchange(awaited_, false)) agenda_->set(process_slot(cpu_), time);
}

}  // namespace shmlab::sim
