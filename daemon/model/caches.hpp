// Who holds each cache line, and who is waiting for it. Values stay in ordinary memory; this only
// decides when a CPU may use them.
//
// A line serves one request at a time. The next is chosen as soon as the last has arrived, and from
// then on the holders have the line only until `lost_at`. Requests wait in a queue for each
// cluster, and a cluster, die or socket serves those that waited for the line before passing it on.
// A spinner is parked while its copy is valid, and joins the queue when a writer takes that away.
#pragma once

#include "config/base/descriptor.hpp"
#include "daemon/model/hardware.hpp"
#include "shm/core/random.hpp"

namespace shmlab::sim {

using LineParts = uint16_t;  // A bit for each sixteenth of a line.

// What one access covers of its line.
struct Extent {
  LineParts parts;
  uint8_t first_byte;
};

// Zeroed memory is a line that no cache holds. A bit for each core with a copy follows it.
struct Line {
  Ticks ready_at;       // When its last transfer or atomic operation ends.
  ClusterSet clusters;  // Those with a copy.
  uint16_t owner;       // 1 + the core that has the only copy, or 0.
  uint16_t traffic;     // 1 + the index of its Traffic, or 0 when nobody wants or watches it.
  LineParts used;       // Since it last went to a writer.
  LineParts wanted;     // By the requests counted below.
  bool prefetched;      // And not used since.
  // The byte that most writers came for, and its lead in Boyer and Moore's majority vote.
  uint8_t fought_byte;
  uint16_t fought_lead;

  uint32_t transfers;
  uint32_t false_transfers;  // For a part that its holders had not used.
  uint32_t failed_cas;
  Ticks time_lost;

  uint64_t* copies() { return reinterpret_cast<uint64_t*>(this + 1); }
  bool has_copy(uint32_t core) { return (copies()[core / 64] >> core % 64 & 1) != 0; }
  void count_writer_of(uint8_t byte) {
    if (fought_lead == 0) fought_byte = byte;
    fought_lead += byte != fought_byte ? -1 : fought_lead < UINT16_MAX ? 1 : 0;
  }
  bool allows(uint32_t core, bool write) { return write ? owner == core + 1 : has_copy(core); }
};

// What a CPU wants of a line.
struct Need {
  Line* line;
  Extent extent;
  bool write;
  Ticks busy = 0;        // How long the operation takes once the line is there.
  Ticks head_start = 0;  // How long ago the CPU could have begun to fetch it.
};

class Caches {
 public:
  Caches(const Hardware& hardware, Agenda& agenda, uint64_t seed);

  // At most two page-aligned blocks. Any other memory is private, and has no lines.
  void share(std::span<std::byte> memory);
  Line* line_at(const void* address) const {
    for (const Block& block : blocks_) {
      const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - block.start;
      if (offset >= block.bytes) continue;
      return reinterpret_cast<Line*>(block.lines.address() + (offset >> line_shift_) * stride_);
    }
    return nullptr;
  }
  const std::byte* address_of(const Line& line) const;
  // Whether `later` lies above `earlier`, by at most this much. Lines are `stride_` apart.
  bool follows_within(const Line& earlier, const Line& later, size_t bytes) const {
    const uintptr_t distance =
        reinterpret_cast<uintptr_t>(&later) - reinterpret_cast<uintptr_t>(&earlier);
    return distance != 0 && distance <= (bytes >> line_shift_) * stride_;
  }
  size_t line_bytes() const { return size_t{1} << line_shift_; }
  // The bytes must lie in one line.
  Extent extent_at(const void* address, size_t bytes) const {
    const size_t offset = reinterpret_cast<uintptr_t>(address) & (line_bytes() - 1);
    const uint32_t shift = line_shift_ - 4;
    const uint32_t parts = (2U << ((offset + bytes - 1) >> shift)) - (1U << (offset >> shift));
    return {static_cast<LineParts>(parts), static_cast<uint8_t>(offset)};
  }

  bool holds(uint32_t core, Line& line, bool write, Ticks time) const {
    if (!line.allows(core, write)) return false;
    if (line.traffic == 0) return true;
    const Traffic& traffic = traffic_of(line);
    if (traffic.serving == nobody) return true;
    if (write) return time <= traffic.lost_at;
    return !traffic.serving_writer || time <= traffic.lost_at + hardware_.grace;
  }

  // Queues a request. The slot falls due when arrive() may have something to give it.
  void request(Slot slot, const Need& need, Ticks time);
  // Parks a slot that has a copy. Its own entry in the agenda limits the wait.
  void watch(Slot slot, const Need& need, Ticks time);
  // The slot is due. Returns whether it may go on: it has its line, or wanted none.
  bool arrive(Slot slot, Ticks time) {
    return requests_[slot].state == State::idle || end_wait(slot, time);
  }
  // When the slot's last watch became a request, or `never` if it did not.
  Ticks watched_until(Slot slot) const { return requests_[slot].asked_at; }

  // Moves a line without traffic at once, and returns the time until it would have arrived.
  Ticks take(Slot slot, const Need& need, Ticks time);
  // The line's holder has written it, or tried to, until `end`.
  void wrote(Line& line, Ticks end, bool changed, bool renews) {
    line.ready_at = std::max(line.ready_at, end);
    if (line.traffic != 0) hold_up_traffic(line, end, changed, renews);
  }

  // Those that have moved between caches since the counts were last reset.
  const std::vector<Line*>& moved_lines() const { return moved_; }
  void reset_counts();
  uint64_t first_uses() const { return first_uses_; }  // Lines that have come from memory.

 private:
  static constexpr uint16_t nobody = 0;
  enum class State : uint8_t { idle, watching, queued, served };

  struct Request {
    Need need = {};
    Ticks asked_at = 0;
    Ticks heard_at = 0;   // From when the holders may learn of it.
    Ticks starts_at = 0;  // No earlier, since a core cannot ask for a line that it is giving up.
    uint64_t ticket = 0;
    uint16_t next = nobody;  // In its queue; for a watcher, its position among them.
    uint16_t core = 0;
    uint8_t cluster = 0;
    State state = State::idle;
  };

  struct Traffic {
    struct Queue {
      uint16_t first;
      uint16_t last;
    };

    uint16_t serving = nobody;
    bool serving_writer = false;
    uint8_t cluster = 0;  // Of the last request served.
    Ticks lost_at = 0;
    Ticks due_at = 0;
    Ticks gap = 0;
    ClusterSet waiting = 0;
    // The next ticket at the time when the line entered its cluster, die and socket.
    std::array<uint64_t, Hardware::levels_on_socket> gates = {};
    std::vector<uint16_t> watchers;
    std::array<Queue, Machine::clusters_max> queues = {};
  };

  struct Block {
    uintptr_t start = 0;
    size_t bytes = 0;
    Mapping lines;
  };

  struct Price {
    Ticks latency;
    Ticks notice;
    Ticks gap;
  };

  const Traffic& traffic_of(const Line& line) const { return traffic_[line.traffic - 1]; }
  Traffic& open_traffic(Line& line);
  void close_if_quiet(Line& line, const Traffic& traffic);
  void enqueue(Traffic& traffic, Slot slot);
  Slot oldest(const Traffic& traffic, ClusterSet clusters) const;
  Slot dequeue(Traffic& traffic);
  void serve(Traffic& traffic, Slot slot, Ticks time);
  void evict_watchers(Traffic& traffic);
  void evict(Traffic& traffic, Slot watcher);
  bool end_wait(Slot slot, Ticks time);
  void hold_up_traffic(Line& line, Ticks end, bool changed, bool renews);
  Price price(const Request& request);
  void move(const Request& request, Ticks time_lost);
  Ticks keep_time() { return hardware_.keep_times[random_.next() % 256]; }

  const Hardware& hardware_;
  Agenda& agenda_;
  Random random_;
  uint32_t line_shift_;
  size_t copy_words_;
  size_t stride_;
  std::array<Block, 2> blocks_;
  std::vector<Request> requests_;  // By slot.
  std::vector<Traffic> traffic_;   // A slot wants one line at a time, so one for each is enough.
  std::vector<uint16_t> free_traffic_;
  uint64_t next_ticket_ = 0;
  uint64_t first_uses_ = 0;
  std::vector<Line*> moved_;
};

}  // namespace shmlab::sim
