// pg_subtrans: the parent of each XID. It is extended even if nobody uses subtransactions.
#pragma once

#include "shm/slru/slru.hpp"

namespace shmlab {

class Parents {
 public:
  Parents(Layout& layout, const SlruPlan& plan)
      : slru(layout, plan),
        lookups_(layout.catalog().counter(
            {.name = "subtrans_lookups", .better = Better::less, .shows_progress = false})) {}

  void extend_to(WalUser& user, Xid xid) const {
    slru.extend_to(user, xid, [] {});
  }

  void set(WalUser& user, Xid xid, Xid parent) const {
    const SlruPage page = slru.page_of(xid);
    slru.lock_of(page).acquire(user.client, Mode::exclusive);
    const SlruSlot slot = slru.find(user, page);
    slru.entry<Xid>(slot, slru.index_of(xid)).set(parent);
    slru.mark_dirty(slot);
    slru.lock_of(page).release(user.client);
  }

  // no_xid for a top-level XID.
  Xid parent_of(WalUser& user, Xid xid) const {
    user.client.count(lookups_);
    const SlruPage page = slru.page_of(xid);
    const Xid parent = slru.entry<Xid>(slru.lock_and_find(user, page), slru.index_of(xid)).get();
    slru.lock_of(page).release(user.client);
    if (parent != no_xid && !precedes(parent, xid))
      fail("slru", "XID {} is older than its parent", xid);
    return parent;
  }

  // It climbs no further than the first XID before `xmin`, since that one has ended in any case.
  Xid topmost(WalUser& user, Xid xid, Xid xmin) const {
    while (!precedes(xid, xmin)) {
      const Xid parent = parent_of(user, xid);
      if (parent == no_xid) break;
      xid = parent;
    }
    return xid;
  }

  Slru slru;

 private:
  CounterId lookups_;
};

}  // namespace shmlab
