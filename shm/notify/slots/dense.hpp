// Tom Lane's proposal of 2019: a listener takes the first free slot, whatever its backend's number,
// so a scan covers a short prefix of the array and follows no links.
#pragma once

#include "shm/notify/slot.hpp"

namespace shmlab::notify {

struct DenseSlots {
  static SlotNumber take(const SlotArray& array, SlotNumber /*own*/) {
    SlotNumber number = 1;
    while (array[number].owner.get() != no_proc) ++number;
    if (number > array.index->last.get()) array.index->last.set(number);
    return number;
  }

  static void give_back(const SlotArray& array, SlotNumber /*number*/) {
    SlotNumber last = array.index->last.get();
    while (last != no_slot && array[last].owner.get() == no_proc) --last;
    array.index->last.set(last);
  }

  static uint32_t scan(const SlotArray& array, const SlotVisitor& visit) {
    return array.scan_up_to(array.index->last.get(), visit);
  }
};

}  // namespace shmlab::notify
