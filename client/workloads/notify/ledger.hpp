// Checks that each listener gets each committed notification of its channel once, in commit order,
// and no other. Senders number a channel's notifications under the commit lock, so a listener only
// has to count. It looks at the ledger when it starts listening and when the run ends.
#pragma once

#include "shm/core/ensure.hpp"
#include "shm/cpu/cpu.hpp"

namespace shmlab {

// For one channel of one database. Only the holder of the commit lock writes it.
struct ChannelLedger {
  cpu::Observed<uint64_t> offered;    // Includes those of a transaction that is still running.
  cpu::Observed<uint64_t> committed;  // Raised once the transaction has left the ProcArray.

  uint64_t offer() {
    offered.add(1);
    return offered.get();
  }
  void confirm() { committed.set(offered.get()); }
  void withdraw() { offered.set(committed.get()); }
};

// The numbers that a listener may get next. There is a choice only for the first after a LISTEN,
// because a transaction that overlaps the LISTEN may or may not be delivered.
class Expected {
 public:
  void before_listen(const ChannelLedger& ledger) { least_ = ledger.committed.get() + 1; }
  void after_listen(const ChannelLedger& ledger) { most_ = ledger.offered.get() + 1; }

  void receive(uint64_t number) {
    if (number < least_) {
      fail("delivery", "got notification {} of its channel when number {} was due", number, least_);
    }
    if (number > most_) {
      fail("delivery", "missed notification {} of its channel, and got number {}", most_, number);
    }
    least_ = most_ = number + 1;
  }

  void check_nothing_is_due(const ChannelLedger& ledger) const {
    const uint64_t committed = ledger.committed.get();
    if (most_ <= committed) {
      fail("delivery", "never got notification {} of its channel; {} were committed", most_,
           committed);
    }
    if (least_ > committed + 1) {
      fail("delivery", "got notification {} of its channel, which never committed", least_ - 1);
    }
  }

 private:
  uint64_t least_ = 0;
  uint64_t most_ = 0;
};

}  // namespace shmlab
