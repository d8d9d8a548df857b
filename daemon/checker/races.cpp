#include "daemon/checker/races.hpp"

#include <utility>

namespace shmlab::checker {
namespace {

using cpu::line_bytes;

uint64_t byte_mask(uintptr_t address, size_t count) {
  return ~uint64_t{0} >> (line_bytes - count) << address % line_bytes;
}

}  // namespace

void RaceDetector::reset() {
  line_indexes_.clear();
  lines_.clear();
  records_.clear();
  words_.clear();
}

Index RaceDetector::line_at(uintptr_t address) {
  const uintptr_t start = address - address % line_bytes;
  Index& index = line_indexes_[start];
  if (index == no_index) {
    index = static_cast<Index>(lines_.size());
    lines_.emplace_back().address = start;
  }
  return index;
}

[[gnu::noinline]] void RaceDetector::add_word(Word word) {
  const auto address = reinterpret_cast<uintptr_t>(word.address);
  const Index index = line_at(address);
  Line& line = lines_[index];
  const auto added = static_cast<Index>(words_.size());
  line.atomic_bytes |=
      words_.emplace_back(byte_mask(address, word.bytes), index, line.first_word).bytes;
  line.first_word = added;
}

bool RaceDetector::note_atomic(Index index, Word word, const Access& access) {
  if (index == words_.size()) add_word(word);
  AtomicWord& atomic = words_[index];
  const size_t use = access.writes ? 1 : 0;
  atomic.users[use] |= only(access.thread);
  atomic.last[use][access.thread] = {access.clock[access.thread], access.step};
  const Line& line = lines_[atomic.line];
  return (line.plain_bytes & atomic.bytes) == 0 || clear_of_records(line, atomic.bytes, access);
}

bool RaceDetector::note_plain(const void* address, size_t bytes, const Access& access) {
  for (auto at = reinterpret_cast<uintptr_t>(address); bytes > 0;) {
    const size_t count = std::min(bytes, line_bytes - at % line_bytes);
    const Index line = line_at(at);
    if (!note_in_line(lines_[line], byte_mask(at, count), access)) return false;
    at += count;
    bytes -= count;
  }
  return true;
}

bool RaceDetector::note_in_line(Line& line, Bytes bytes, const Access& access) {
  if ((line.atomic_bytes & bytes) != 0 && !clear_of_words(line, bytes, access)) return false;
  line.plain_bytes |= bytes;
  Record* vacant = nullptr;
  for (Index index = line.first_record; index != no_index;) {
    Record& record = records_[index];
    index = record.next;
    if (record.moment.epoch <= access.clock[record.thread]) {
      // Whatever would race with the older access also races with this one.
      record.bytes &= access.writes || !record.writes ? ~bytes : ~Bytes{0};
    } else if ((record.bytes & bytes) != 0 && (record.writes || access.writes)) {
      return report(line, record.bytes & bytes, record.moment);
    }
    vacant = record.bytes == 0 ? &record : vacant;
  }
  if (vacant == nullptr) {
    vacant = &records_.emplace_back();
    vacant->next = std::exchange(line.first_record, static_cast<Index>(records_.size() - 1));
  }
  vacant->bytes = bytes;
  vacant->moment = {access.clock[access.thread], access.step};
  vacant->thread = access.thread;
  vacant->writes = access.writes;
  return true;
}

[[gnu::noinline]] bool RaceDetector::clear_of_records(const Line& line, Bytes bytes,
                                                      const Access& access) {
  for (Index index = line.first_record; index != no_index; index = records_[index].next) {
    const Record& record = records_[index];
    if ((record.bytes & bytes) != 0 && (record.writes || access.writes) &&
        record.moment.epoch > access.clock[record.thread]) {
      return report(line, record.bytes & bytes, record.moment);
    }
  }
  return true;
}

[[gnu::noinline]] bool RaceDetector::clear_of_words(const Line& line, Bytes bytes,
                                                    const Access& access) {
  for (Index index = line.first_word; index != no_index; index = words_[index].next) {
    const AtomicWord& word = words_[index];
    if ((word.bytes & bytes) == 0) continue;
    for (size_t use = access.writes ? 0 : 1; use < word.users.size(); ++use) {
      for (ThreadSet rest = word.users[use]; rest != 0; rest &= rest - 1) {
        const Moment last = word.last[use][first_of(rest)];
        if (last.epoch > access.clock[first_of(rest)])
          return report(line, word.bytes & bytes, last);
      }
    }
  }
  return true;
}

void RaceDetector::describe(State& state) const {
  std::vector<std::array<uint64_t, 4>> open;
  for (const Line& line : lines_) {
    for (Index index = line.first_record; index != no_index; index = records_[index].next) {
      const Record& record = records_[index];
      Clock marks = Clock::unseen();
      marks[record.thread] = record.moment.epoch;
      if (record.bytes == 0 || state.is_known_to_all(marks)) continue;
      open.push_back({line.address, record.bytes, record.writes, state.who_knows(marks)});
    }
  }
  std::ranges::sort(open);
  state.add_bytes(std::as_bytes(std::span(open)));
}

bool RaceDetector::has_mixed_use() const {
  return std::ranges::any_of(
      lines_, [](const Line& line) { return (line.plain_bytes & line.atomic_bytes) != 0; });
}

bool RaceDetector::report(const Line& line, Bytes common, Moment earlier) {
  race_ = {reinterpret_cast<const void*>(line.address + std::countr_zero(common)), earlier.step};
  return false;
}

}  // namespace shmlab::checker
