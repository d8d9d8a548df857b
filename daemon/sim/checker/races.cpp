#include "daemon/sim/checker/races.hpp"

namespace shmlab::checker {

using cpu::line_bytes;

void RaceDetector::reset() {
  first_records_.clear();
  records_.clear();
}

bool RaceDetector::note(const void* address, size_t bytes, const Access& access) {
  for (auto at = reinterpret_cast<uintptr_t>(address); bytes > 0;) {
    const size_t offset = at % line_bytes;
    const size_t count = std::min(bytes, line_bytes - offset);
    if (!note_in_line(at - offset, ~uint64_t{0} >> (line_bytes - count) << offset, access)) {
      return false;
    }
    at += count;
    bytes -= count;
  }
  return true;
}

inline bool RaceDetector::note_in_line(uintptr_t line, uint64_t bytes, const Access& access) {
  Index& first = first_records_[line];
  Record* vacant = nullptr;
  for (Index index = first; index != no_index;) {
    Record& record = records_[index];
    index = record.next;
    if (const uint64_t common = record.bytes & bytes; common != 0) {
      if (record.epoch <= access.clock[record.thread]) {
        // Whatever would race with the older access also races with this one.
        if (record.use == access.use || access.use == Use::plain_write) record.bytes &= ~bytes;
      } else if (conflict(record.use, access.use)) {
        race_ = {reinterpret_cast<const void*>(line + std::countr_zero(common)), record.step};
        return false;
      }
    }
    if (record.bytes == 0) vacant = &record;
  }
  if (vacant == nullptr) {
    vacant = &records_.emplace_back();
    vacant->next = first;
    first = static_cast<Index>(records_.size() - 1);
  }
  *vacant = {bytes,     access.clock[access.thread], access.step, vacant->next, access.thread,
             access.use};
  return true;
}

}  // namespace shmlab::checker
