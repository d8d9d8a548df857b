// shm_mq's framing, for every strategy: a length word, then the payload padded to 8 bytes. A frame
// may wrap, or be larger than the ring and stream through it. Calls here never wait, and resume
// where they stopped. How the two ends learn of each other's progress is the Writer's and the
// Reader's business; README.md lists what they must provide.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "shm/queues/queue.hpp"

namespace shmlab {

// The other side's counter, and whether it has detached. Once it has, the count is final.
struct Seen {
  uint64_t count;
  bool detached;
};

inline void ensure_sendable(size_t bytes) {
  ensure(bytes <= message_bytes_max, "a message is longer than a queue allows");
}

// The next bytes to write of a message in fragments, from `done` on. Every write but the last must
// be a multiple of 8, so the ends of fragments are joined in `scratch`.
inline Bytes next_piece(std::span<const Bytes> fragments, size_t done,
                        std::array<std::byte, word_bytes>& scratch) {
  for (; done >= fragments.front().size(); fragments = fragments.subspan(1)) {
    done -= fragments.front().size();
  }
  const Bytes rest = fragments.front().subspan(done);
  if (fragments.size() == 1) return rest;
  if (rest.size() >= word_bytes) return rest.first(rest.size() & ~(word_bytes - 1));
  size_t filled = 0;
  for (const Bytes fragment : fragments) {
    for (; done < fragment.size() && filled < word_bytes; ++done)
      scratch[filled++] = fragment[done];
    done = 0;
  }
  return Bytes(scratch).first(filled);
}

template <typename Writer>
class FramedSender : public Writer {
 public:
  using Writer::Writer;

  // The fragments become one message.
  Transfer try_send(std::span<const Bytes> fragments, Flush flush) {
    const size_t bytes = total_bytes(fragments);
    ensure_sendable(bytes);
    Transfer result = this->begin_message();
    if (result != Transfer::done) return result;
    if (done_ == 0) {
      const LengthWord length = {static_cast<uint32_t>(bytes), this->sender_index()};
      result = write(std::as_bytes(std::span(&length, 1)));
    }
    std::array<std::byte, word_bytes> scratch;
    while (result == Transfer::done && done_ < word_bytes + bytes) {
      result = write(next_piece(fragments, done_ - word_bytes, scratch));
    }
    return conclude(result, flush);
  }

  // Shows the receiver all that was sent.
  Transfer try_flush() { return this->flush(); }

  // Leaves a message that was begun unfinished; the receiver drops it.
  void detach() { this->close(); }

 protected:
  // Sends whole frames that the caller has laid out, and notifies once.
  Transfer try_send_frames(Bytes frames) {
    const Transfer result = this->begin_message();
    return result != Transfer::done ? result : conclude(write(frames.subspan(done_)), Flush::now);
  }

 private:
  Transfer write(Bytes piece) {
    const Ring& ring = this->ring();
    while (!piece.empty()) {
      const Seen read = this->see_read();
      if (read.detached) return Transfer::detached;
      const uint64_t used = this->position_ - read.count;
      ensure(used <= ring.bytes, "a queue's counters are more than a ring apart");
      if (used == ring.bytes) {
        this->ring_full();
        return Transfer::would_block;
      }
      const size_t offset = ring.offset(this->position_);
      const size_t bytes = std::min({piece.size(), ring.bytes - used, ring.bytes - offset});
      this->before_copy();
      cpu::write_bytes(ring.data + offset, piece.data(), bytes);
      this->position_ += align8(bytes);
      this->piece_written();
      done_ += bytes;
      piece = piece.subspan(bytes);
    }
    return Transfer::done;
  }

  Transfer conclude(Transfer result, Flush flush) {
    if (result == Transfer::would_block) return result;
    done_ = 0;
    return result == Transfer::done ? this->end_message(flush) : result;
  }

  size_t done_ = 0;  // Bytes of the current frame that are in the ring.
};

template <typename Reader>
class FramedReceiver : public Reader {
 public:
  using Reader::Reader;

  Transfer try_receive(Message& message) {
    this->begin_message();
    Bytes run;
    if (!has_length_) {
      if (const Transfer result = get(word_bytes, run); result != Transfer::done) return result;
      cpu::read_bytes(&length_, run.data(), word_bytes);
      ensure_sendable(length_.payload_bytes);
      if (frame_bytes(length_.payload_bytes) <= run.size()) {
        this->position_ += frame_bytes(length_.payload_bytes);
        return deliver(message, run.data() + word_bytes, true);
      }
      has_length_ = true;
      done_ = 0;
      consume(word_bytes);
    }
    return receive_payload(message);
  }

  Progress progress() const { return {this->position_, this->written_seen_}; }
  void detach() { this->close(); }

 private:
  Transfer receive_payload(Message& message) {
    const size_t bytes = length_.payload_bytes;
    Bytes run;
    while (done_ < bytes) {
      if (const Transfer result = get(bytes - done_, run); result != Transfer::done) return result;
      if (done_ == 0 && run.size() >= bytes) {
        this->position_ += align8(bytes);
        return deliver(message, run.data(), true);
      }
      if (buffer_bytes_ < bytes) {
        buffer_bytes_ = std::bit_ceil(align8(bytes));
        buffer_ = std::make_unique_for_overwrite<std::byte[]>(buffer_bytes_);
      }
      const size_t piece = std::min(run.size(), bytes - done_);
      cpu::read_bytes(buffer_.get() + done_, run.data(), piece);
      done_ += piece;
      consume(align8(piece));
    }
    return deliver(message, buffer_.get(), false);
  }

  // Finds the unread bytes that lie together: at least `needed`, or all up to the end of the ring.
  Transfer get(size_t needed, Bytes& run) {
    const Ring& ring = this->ring();
    const Seen written = this->see_written(needed);
    this->written_seen_ = written.count;
    const uint64_t unread = written.count - this->position_;
    ensure(unread <= ring.bytes, "a queue's counters are more than a ring apart");
    const size_t offset = ring.offset(this->position_);
    if (unread >= needed || offset + unread >= ring.bytes) {
      run = {ring.data + offset, std::min(unread, ring.bytes - offset)};
      return Transfer::done;
    }
    if (written.detached) return Transfer::detached;
    this->ring_empty();
    return Transfer::would_block;
  }

  // For bytes that we have copied. Those handed out in place stay ours until the next call.
  void consume(size_t bytes) {
    this->position_ += bytes;
    this->piece_read();
  }

  Transfer deliver(Message& message, const std::byte* data, bool in_ring) {
    has_length_ = false;
    message = {data, length_.payload_bytes, length_.sender, in_ring};
    return Transfer::done;
  }

  LengthWord length_ = {};
  bool has_length_ = false;
  size_t done_ = 0;  // Bytes of the payload that are in the buffer.
  std::unique_ptr<std::byte[]> buffer_;
  size_t buffer_bytes_ = 0;
};

}  // namespace shmlab
