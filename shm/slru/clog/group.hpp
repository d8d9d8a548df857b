// Group update, from PostgreSQL 11. Of the committers that find the lock busy, one sets everybody's
// status. There is one group for all banks, and it is meant for a single page.
#pragma once

#include "shm/slru/clog/plain.hpp"

namespace shmlab {

struct GroupClog {
  static void set(const CommitLog& log, WalUser& user, SlruPage page, const Outcome& outcome) {
    if (outcome.subxids.size() <= ClogRequest::subxids_max) {
      const LwLock lock = log.slru.lock_of(page);
      if (lock.try_acquire(user.client, Mode::exclusive)) {
        log.set_under_lock(user, page, outcome);
        return lock.release(user.client);
      }
      if (set_in_group(log, user, page, outcome)) return;
    }
    PlainClog::set(log, user, page, outcome);
  }

 private:
  using Group = LeaderGroup<ClogRequest>;

  static bool set_in_group(const CommitLog& log, WalUser& user, SlruPage page,
                           const Outcome& outcome) {
    ClogRequest::Work work = {.xid = outcome.xid,
                              .subxid_count = static_cast<uint32_t>(outcome.subxids.size()),
                              .status = outcome.status,
                              .unflushed = outcome.unflushed};
    std::ranges::copy(outcome.subxids, work.subxids.begin());
    ClogRequest& own = log.requests[user.client.number()];
    own.work.set(work);
    own.page.store(page, cpu::relaxed);  // Relaxed: joining publishes it.

    const Group group = {*log.group_first, log.requests};
    // Relaxed: the answer may be out of date in any case, and the leader allows for that.
    const Group::Joined joined = group.join(user.client, [page](const ClogRequest& top) {
      return top.page.load(cpu::relaxed) == page;
    });
    if (joined == Group::Joined::as_leader) lead(log, user, group, page);
    if (joined == Group::Joined::as_follower) {
      user.client.count(log.set_by_leader);
      group.await_leader(user.client, log.group_wait);
    }
    return joined != Group::Joined::refused;
  }

  static void lead(const CommitLog& log, WalUser& user, const Group& group, SlruPage locked) {
    const Slru& slru = log.slru;
    slru.lock_of(locked).acquire(user.client, Mode::exclusive);
    const ProcNumber first = group.take([&](ProcNumber number) {
      const ClogRequest::Work work = log.requests[number].work.get();
      const SlruPage page = slru.page_of(work.xid);
      if (slru.bank_of(page) != slru.bank_of(locked)) {
        slru.lock_of(locked).release(user.client);
        locked = page;
        slru.lock_of(locked).acquire(user.client, Mode::exclusive);
      }
      log.set_under_lock(
          user, page,
          {work.xid, {work.subxids.data(), work.subxid_count}, work.status, work.unflushed});
    });
    slru.lock_of(locked).release(user.client);
    group.dismiss(user.client, first);
  }
};

}  // namespace shmlab
