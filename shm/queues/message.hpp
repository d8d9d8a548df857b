// What goes into a queue and comes out of it.
#pragma once

#include <span>

#include "shm/cpu/cpu.hpp"

namespace shmlab {

using Bytes = std::span<const std::byte>;

enum class Transfer : uint8_t {
  done,
  would_block,  // Progress is kept. A sender must repeat the call with the same message.
  detached,     // The other side has gone, and a receiver has had every whole message.
  interrupted,  // The run ended in the middle of a blocking send; only detaching may follow.
};

// PostgreSQL's force_flush: whether a queue that batches must show this message at once.
enum class Flush : bool { when_due, now };

constexpr size_t word_bytes = 8;
constexpr size_t message_bytes_max = gigabyte - 1;

constexpr size_t align8(size_t bytes) { return (bytes + word_bytes - 1) & ~(word_bytes - 1); }
// What a message takes in the ring.
constexpr size_t frame_bytes(size_t payload_bytes) { return word_bytes + align8(payload_bytes); }

// What the model is charged for one pass over a payload in the process's own cache.
constexpr Nanoseconds private_pass_ns(size_t bytes) {
  return 3 + static_cast<Nanoseconds>(bytes / 24);
}

inline size_t total_bytes(Bytes payload) { return payload.size(); }
inline size_t total_bytes(std::span<const Bytes> fragments) {
  size_t bytes = 0;
  for (const Bytes fragment : fragments) bytes += fragment.size();
  return bytes;
}

struct LengthWord {
  uint32_t payload_bytes;
  uint32_t sender;  // Among those of one queue, so 0 except in the global queue.
};
static_assert(sizeof(LengthWord) == word_bytes);

// Good until the next receive on its queue.
struct Message {
  const std::byte* data;  // 8-aligned, and followed by readable padding up to a multiple of 8.
  uint32_t bytes;
  uint32_t sender;
  bool in_ring;  // False if it had to be copied together.

  Bytes read(cpu::Site site = cpu::Site::current()) const {
    if (in_ring && bytes > 0) cpu::touch(data, bytes, cpu::Access::read, site);
    return {data, bytes};
  }
};

// Positions in the stream of bytes, as the receiver last saw them.
struct Progress {
  uint64_t taken;
  uint64_t written;
};

}  // namespace shmlab
