// The tuples of one worker. The worker and the leader each run this from the same seed, so the
// leader knows the size and every byte of the tuple that is due, with nothing shared between them.
#pragma once

#include "shm/core/ensure.hpp"
#include "shm/core/random.hpp"
#include "shm/queues/message.hpp"

namespace shmlab {

struct TuplePlan {
  size_t bytes_min;
  size_t bytes_max;
  bool favour_small;   // For the checker: most of a range would never be held back.
  uint64_t timed_gap;  // One tuple in each run of this many is timed from send to receipt.
};

class Tuples {
 public:
  Tuples(const TuplePlan& plan, uint32_t worker, uint64_t seed)
      : plan_(plan), worker_(worker), random_(seed), next_timed_(random_.below(plan.timed_gap)) {}

  uint64_t count() const { return sequence_; }  // Of those made or verified.
  // Whether the next tuple is timed, and if so, how many were before it.
  bool next_is_timed() const { return sequence_ == next_timed_; }
  uint64_t timed_count() const { return sequence_ / plan_.timed_gap; }

  // `buffer` must hold the largest tuple, rounded up to whole words.
  Bytes make_next(uint64_t* buffer) {
    const size_t bytes = draw_size();
    uint64_t word = first_word();
    for (size_t index = 0; index < align8(bytes) / word_bytes; ++index, word += word_step) {
      buffer[index] = word;
    }
    advance(bytes);
    return {reinterpret_cast<const std::byte*>(buffer), bytes};
  }

  void verify_next(Bytes tuple) {
    const size_t bytes = draw_size();
    if (tuple.size() != bytes || differences(tuple) != 0) [[unlikely]] {
      reject(tuple, bytes);
    }
    advance(bytes);
  }

 private:
  static constexpr unsigned worker_bits = 16;
  static constexpr uint64_t word_step = 0x9e3779b97f4a7c15;  // Odd, so no word of a tuple repeats.

  // The number comes first, so that a tuple of a single byte still shows its order.
  uint64_t first_word() const { return std::rotr(sequence_ << worker_bits | worker_, worker_bits); }

  size_t draw_size() {
    size_t span = plan_.bytes_max - plan_.bytes_min;
    if (span == 0) return plan_.bytes_min;
    if (plan_.favour_small && random_.below(2) == 0) span /= 8;
    return plan_.bytes_min + random_.below(span + 1);
  }

  void advance(size_t bytes) {
    if (next_is_timed()) [[unlikely]] {
      next_timed_ = (timed_count() + 1) * plan_.timed_gap + random_.below(plan_.timed_gap);
    }
    ++sequence_;
    cpu::account(private_pass_ns(bytes));
  }

  static uint64_t word_at(Bytes tuple, size_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, tuple.data() + offset, word_bytes);
    return word;
  }

  uint64_t differences(Bytes tuple) const {
    static_assert(std::endian::native == std::endian::little);
    uint64_t expected = first_word();
    uint64_t different = 0;
    size_t offset = 0;
    for (; offset + word_bytes <= tuple.size(); offset += word_bytes, expected += word_step) {
      different |= word_at(tuple, offset) ^ expected;
    }
    const size_t padding_bits = 8 * (align8(tuple.size()) - tuple.size());
    if (padding_bits > 0) different |= (word_at(tuple, offset) ^ expected) << padding_bits;
    return different;
  }

  [[noreturn, gnu::cold]] void reject(Bytes tuple, size_t bytes_due) const {
    if (tuple.size() >= word_bytes && word_at(tuple, 0) != first_word()) {
      const uint64_t found = std::rotl(word_at(tuple, 0), worker_bits);
      fail("wrong-message",
           "tuple {} of worker {} was due, but this one says tuple {} of worker {}", sequence_,
           worker_, found >> worker_bits, found % (1 << worker_bits));
    }
    fail("wrong-message", "tuple {} of worker {} was sent with {} bytes, and arrived with {}{}",
         sequence_, worker_, bytes_due, tuple.size(), tuple.size() == bytes_due ? " others" : "");
  }

  TuplePlan plan_;
  uint32_t worker_;
  Random random_;
  uint64_t sequence_ = 0;
  uint64_t next_timed_;
};

}  // namespace shmlab
