// Up to PostgreSQL 10, each committer takes the commit log's lock itself.
#pragma once

#include "shm/slru/commit_log.hpp"

namespace shmlab {

struct PlainClog {
  static void set(const CommitLog& log, WalUser& user, SlruPage page, const Outcome& outcome) {
    log.slru.lock_of(page).acquire(user.client, Mode::exclusive);
    log.set_under_lock(user, page, outcome);
    log.slru.lock_of(page).release(user.client);
  }
};

}  // namespace shmlab
