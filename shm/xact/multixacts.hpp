// No multixact is ever made here. What is left is what every transaction pays for their being
// possible: a writer says which is the oldest that it might join, and each end takes that back.
#pragma once

#include "shm/locks/lwlock.hpp"
#include "shm/segment/segment.hpp"

namespace shmlab {

class MultiXacts : public Part {
 public:
  explicit MultiXacts(Segment& segment)
      : lock_(segment.layout(), "MultiXactGen"),
        oldest_member_(
            segment.layout().array<Id>("OldestMemberMultiXact", segment.procs().count())),
        oldest_visible_(
            segment.layout().array<Id>("OldestVisibleMultiXact", segment.procs().count())) {}

  void before_first_write(Client& client) const {
    lock_[0].acquire(client, Mode::shared);
    oldest_member_[client.number()].set(next);
    lock_[0].release(client);
  }

  void end_transaction(const Client& client) const {
    oldest_member_[client.number()].set(none);
    oldest_visible_[client.number()].set(none);
  }

 private:
  using Id = cpu::Plain<uint32_t>;  // Unpadded, so sixteen processes write each line.
  static constexpr uint32_t none = 0;
  static constexpr uint32_t next = 1;

  LwLocks lock_;
  Array<Id> oldest_member_;
  Array<Id> oldest_visible_;
};

}  // namespace shmlab
