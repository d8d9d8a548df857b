// The background writer cleans the buffers that the hand is about to reach, so that backends need
// not. It never moves the hand or changes a usage count. Under another policy it cleans the old
// ends of the queues.
//
// Several writers deal the buffers out among themselves like cards, so each sees a smaller clock
// that turns evenly. Only the first asks backends to wake it; it then wakes the others.
#include "client/workloads/pool/background.hpp"
#include "client/workloads/pool/pacing.hpp"

namespace shmlab {
namespace {

class Bgwriter {
 public:
  Bgwriter(const Segment& segment, Client& client, const Process& process)
      : user_(segment.part<BufferPool>(), client, {}),
        replacement_(user_.pool.replacement),
        index_(process.index),
        writer_count_(static_cast<uint32_t>(process.role.count)),
        delay_(segment.settings()[setting::bgwriter_delay]),
        writes_max_(segment.settings()[setting::bgwriter_pages]) {
    for (uint32_t index = 0; index < replacement_.clock().range_count(); ++index) {
      const uint32_t own_count = own_below(replacement_.clock().range(index).count);
      if (own_count > 0) shares_.push_back({index, own_count, BgwriterPacing(own_count, delay_)});
    }
  }

  void run() {
    Client& client = user_.client;
    const BufferPool::Statistics& statistics = user_.pool.statistics;
    Round last;
    for (client.start(); client.running();) {
      const Round round = clean();
      if (index_ == 0 && round.saw_allocations && (!last.saw_allocations || client.checking())) {
        for (uint32_t other = 1; other < writer_count_; ++other) {
          set_latch(client, client.number() + other);
        }
      }
      if (client.checking()) {
        hibernate(cpu::forever);
      } else if (!rest(client, statistics.background_idle, delay_) && round.idle() && last.idle()) {
        hibernate(hibernation_delays * delay_);
      }
      last = round;
    }
  }

 private:
  static constexpr int64_t hibernation_delays = 50;

  // This writer's buffers within the range of one hand.
  struct Share {
    uint32_t range;
    uint32_t count;
    BgwriterPacing pacing;
    std::optional<uint64_t> allocations_seen = {};
    uint64_t ticks_seen = 0;
  };
  struct Round {
    bool saw_allocations = false;
    bool lapped = false;
    uint32_t writes_left = 0;

    bool idle() const { return lapped && !saw_allocations; }
  };

  uint32_t own_below(uint64_t position) const {
    return static_cast<uint32_t>((position + writer_count_ - 1 - index_) / writer_count_);
  }

  Round clean() {
    Round round = {.lapped = true, .writes_left = writes_max_};
    for (Share& share : shares_) clean(share, round);
    // The limit on writes must not always fall on the same range.
    if (!shares_.empty()) std::rotate(shares_.begin(), shares_.begin() + 1, shares_.end());
    return round;
  }

  void clean(Share& share, Round& round) {
    Client& client = user_.client;
    const ClockRange range = replacement_.clock().range(share.range);
    const Replacement::Progress progress = replacement_.progress(client, share.range);
    const uint64_t allocations =
        progress.allocations - share.allocations_seen.value_or(progress.allocations);
    share.allocations_seen = progress.allocations;
    // A hand that overflows does seem to go back for a moment, but by about 2^32.
    ensure(progress.ticks >= share.ticks_seen || share.ticks_seen - progress.ticks > INT32_MAX,
           "the clock hand has run backwards");
    share.ticks_seen = progress.ticks;
    if (writes_max_ == 0) return;
    round.saw_allocations |= allocations > 0;
    if (replacement_.queued() != nullptr) return clean_queues(allocations, round);

    const uint64_t hand =
        progress.ticks / range.count * share.count + own_below(progress.ticks % range.count);
    const BgwriterPacing::Plan plan =
        share.pacing.plan(hand, static_cast<double>(allocations) / writer_count_);
    round.lapped &= plan.to_lap == 0;

    uint64_t scanned = 0;
    uint64_t found = 0;
    while (scanned < plan.to_lap && plan.reusable + found < plan.target && round.writes_left > 0 &&
           client.running()) {
      ++scanned;
      const BufferId buffer = range.first + index_ + share.pacing.advance() * writer_count_;
      found += clean_if_reusable(buffer, round) ? 1 : 0;
    }
    share.pacing.learn(scanned, found);
  }

  // It looks twice as far ahead as the last round's misses came, as PostgreSQL does. The walk holds
  // up every miss, so it goes only as far as its writes are likely to last.
  void clean_queues(uint64_t allocations, Round& round) {
    constexpr uint64_t buffers_per_write = 10;
    const uint64_t reach =
        std::min({2 * allocations, buffers_per_write * writes_max_ * writer_count_,
                  uint64_t{user_.pool.size()}});
    if (reach == 0) return;
    for (const BufferId buffer :
         replacement_.queued()->dirty_ahead(user_.client, static_cast<uint32_t>(reach))) {
      if (round.writes_left == 0 || !user_.client.running()) return;
      if (buffer % writer_count_ == index_) clean_if_reusable(buffer, round);
    }
  }

  bool clean_if_reusable(BufferId buffer, Round& round) {
    const BufferState state = user_.descriptors.lock(user_.client, buffer);
    if (usage_count(state) > 0 || user_.descriptors.pin_count(user_.client, buffer, state) > 0) {
      user_.descriptors.unlock(user_.client, buffer, state);
      return false;
    }
    if (write_if_dirty(user_, buffer, state, Writer::bgwriter)) --round.writes_left;
    return true;
  }

  // An allocation just before the request is missed, which is why the sleep has a limit.
  void hibernate(Nanoseconds limit) {
    Client& client = user_.client;
    const BufferPool::Statistics& statistics = user_.pool.statistics;
    client.count(statistics.hibernations);
    if (index_ == 0) replacement_.wake_on_allocation(client, client.number());
    rest(client, statistics.background_idle, limit);
    if (index_ == 0) replacement_.wake_on_allocation(client, no_proc);
  }

  BufferUser user_;
  const Replacement& replacement_;
  uint32_t index_;
  uint32_t writer_count_;
  Nanoseconds delay_;
  uint32_t writes_max_;
  std::vector<Share> shares_;
};

}  // namespace

void run_bgwriter(const Segment& segment, Client& client, const Process& process) {
  Bgwriter(segment, client, process).run();
}

}  // namespace shmlab
