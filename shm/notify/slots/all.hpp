// Up to PostgreSQL 12: each backend has its slot, and a scan looks at all `max-backends` of them.
#pragma once

#include "shm/notify/slot.hpp"

namespace shmlab::notify {

struct AllSlots {
  static SlotNumber take(const SlotArray& /*array*/, SlotNumber own) { return own; }
  static void give_back(const SlotArray& /*array*/, SlotNumber /*number*/) {}
  static uint32_t scan(const SlotArray& array, const SlotVisitor& visit) {
    return array.scan_up_to(array.size(), visit);
  }
};

}  // namespace shmlab::notify
