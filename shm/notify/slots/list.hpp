// From PostgreSQL 13: the slots in use are linked in rising order, and a scan follows the links.
#pragma once

#include "shm/core/ensure.hpp"
#include "shm/notify/slot.hpp"

namespace shmlab::notify {

struct ListedSlots {
  static SlotNumber take(const SlotArray& array, SlotNumber own) {
    cpu::Plain<SlotNumber>& link = link_towards(array, own);
    array[own].next.set(link.get());
    link.set(own);
    return own;
  }

  static void give_back(const SlotArray& array, SlotNumber number) {
    cpu::Plain<SlotNumber>& link = link_towards(array, number);
    ensure(link.get() == number, "a listener is missing from the listener list");
    link.set(array[number].next.get());
  }

  static uint32_t scan(const SlotArray& array, const SlotVisitor& visit) {
    uint32_t visited = 0;
    for (SlotNumber number = array.index->first.get(); number != no_slot;) {
      ++visited;
      if (!visit(array[number])) break;
      const SlotNumber next = array[number].next.get();
      ensure(next == no_slot || next > number, "the listener list is out of order");
      number = next;
    }
    return visited;
  }

 private:
  // The link that leads to `number`, or would if that were listed.
  static cpu::Plain<SlotNumber>& link_towards(const SlotArray& array, SlotNumber number) {
    cpu::Plain<SlotNumber>* link = &array.index->first;
    for (SlotNumber next = link->get(); next != no_slot && next < number; next = link->get()) {
      link = &array[next].next;
    }
    return *link;
  }
};

}  // namespace shmlab::notify
