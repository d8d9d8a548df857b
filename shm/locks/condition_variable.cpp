#include "shm/locks/condition_variable.hpp"

#include "shm/locks/inlined.hpp"
#include "shm/locks/latch.hpp"

namespace shmlab {

ConditionVariableField::ConditionVariableField(Layout& layout, Shape& record,
                                               std::string_view field, ProcNumber proc_count)
    : offset_(record.append(field, Shape::of<ConditionVariable::Waiters>())),
      lock_(layout, record, fmt::format("{}.lock", field), "ConditionVariable"),
      links_(layout.array<ConditionVariable::Link>("ConditionVariableLink", proc_count)) {}

void ConditionVariable::join(Client& client) const {
  lock_.acquire(client);
  push_back(client.number());
  lock_.release(client);
}

// A latch may be set for other reasons. Only being taken off the list is a wake-up.
void ConditionVariable::sleep(Client& client, EventId event) const {
  for (bool woken = false; !woken;) {
    wait_latch(client, event);
    reset_latch(client);
    lock_.acquire(client);
    woken = !links_[client.number()].listed.get();
    if (woken) push_back(client.number());
    lock_.release(client);
  }
}

void ConditionVariable::leave(Client& client) const {
  lock_.acquire(client);
  if (links_[client.number()].listed.get()) remove(client.number());
  lock_.release(client);
}

// Those who are woken rejoin at the back, so emptying the list might never end. The caller joins
// it as a marker instead, and stops when the marker has been taken off, by whomever.
void ConditionVariable::broadcast(Client& client) const {
  const ProcNumber marker = client.number();
  inlined::acquire(lock_, client);
  ProcNumber woken = pop_front();
  bool marked = waiters_.head.get() != no_proc;
  if (marked) push_back(marker);
  while (true) {
    inlined::release(lock_, client);
    if (woken != no_proc && woken != marker) set_latch(client, woken);
    if (!marked) return;
    lock_.acquire(client);
    woken = pop_front();
    marked = links_[marker].listed.get();
  }
}

cpu::Plain<ProcNumber>& ConditionVariable::link_after(ProcNumber number) const {
  return number == no_proc ? waiters_.head : links_[number].next;
}

cpu::Plain<ProcNumber>& ConditionVariable::link_before(ProcNumber number) const {
  return number == no_proc ? waiters_.tail : links_[number].previous;
}

void ConditionVariable::push_back(ProcNumber number) const {
  const ProcNumber last = waiters_.tail.get();
  links_[number].previous.set(last);
  links_[number].next.set(no_proc);
  links_[number].listed.set(true);
  link_after(last).set(number);
  waiters_.tail.set(number);
}

void ConditionVariable::remove(ProcNumber number) const {
  const ProcNumber previous = links_[number].previous.get();
  const ProcNumber next = links_[number].next.get();
  link_after(previous).set(next);
  link_before(next).set(previous);
  links_[number].listed.set(false);
}

ProcNumber ConditionVariable::pop_front() const {
  const ProcNumber first = waiters_.head.get();
  if (first != no_proc) remove(first);
  return first;
}

}  // namespace shmlab
