// A doubly linked list of processes, so that one may take itself off again. `Links` says where a
// process's links live: it has next(number), previous(number) and place(number, previous, next).
#pragma once

#include "shm/core/proc.hpp"

namespace shmlab {

// All members, and the links of the processes on it, are guarded by its owner's lock.
template <typename Links>
struct ProcList {
  cpu::Plain<ProcNumber> head;
  cpu::Plain<ProcNumber> tail;
  SHMLAB_FIELDS(head, tail)

  bool empty() const { return head.get() == no_proc; }

  void push_back(const Links& links, ProcNumber number) {
    insert(links, number, tail.get(), no_proc);
  }

  void push_front(const Links& links, ProcNumber number) {
    insert(links, number, no_proc, head.get());
  }

  void insert_before(const Links& links, ProcNumber number, ProcNumber next) {
    insert(links, number, link_before(links, next).get(), next);
  }

  void remove(const Links& links, ProcNumber number) {
    const ProcNumber previous = links.previous(number).get();
    const ProcNumber next = links.next(number).get();
    link_after(links, previous).set(next);
    link_before(links, next).set(previous);
  }

  bool contains(const Links& links, ProcNumber wanted) const {
    ProcNumber number = head.get();
    while (number != no_proc && number != wanted) number = links.next(number).get();
    return number == wanted;
  }

 private:
  cpu::Plain<ProcNumber>& link_after(const Links& links, ProcNumber number) {
    return number == no_proc ? head : links.next(number);
  }

  cpu::Plain<ProcNumber>& link_before(const Links& links, ProcNumber number) {
    return number == no_proc ? tail : links.previous(number);
  }

  void insert(const Links& links, ProcNumber number, ProcNumber previous, ProcNumber next) {
    links.place(number, previous, next);
    link_after(links, previous).set(number);
    link_before(links, next).set(number);
  }
};

}  // namespace shmlab
