#include "shm/locks/condition_variable.hpp"

#include "shm/locks/inlined_spinlock.hpp"
#include "shm/locks/latch.hpp"

namespace shmlab {

ConditionVariableField::ConditionVariableField(Layout& layout, Shape& record,
                                               std::string_view field, ProcNumber proc_count)
    : offset_(record.append(field, Shape::of<ConditionVariable::Waiters>())),
      lock_(layout, record, fmt::format("{}.lock", field), "ConditionVariable"),
      links_(layout.array<ConditionVariable::Link>("ConditionVariableLink", proc_count)) {}

void ConditionVariable::join(Client& client) const {
  lock_.acquire(client);
  waiters_.push_back(links_, client.number());
  lock_.release(client);
}

// A latch may be set for other reasons. Only being taken off the list is a wake-up.
void ConditionVariable::sleep(Client& client, EventId event) const {
  for (bool woken = false; !woken;) {
    wait_latch(client, event);
    reset_latch(client);
    lock_.acquire(client);
    woken = !links_.of[client.number()].listed.get();
    if (woken) waiters_.push_back(links_, client.number());
    lock_.release(client);
  }
}

void ConditionVariable::leave(Client& client) const {
  lock_.acquire(client);
  if (links_.of[client.number()].listed.get()) remove(client.number());
  lock_.release(client);
}

// Those who are woken rejoin at the back, so emptying the list might never end. The caller joins
// it as a marker instead, and stops when the marker has been taken off, by whomever.
void ConditionVariable::broadcast(Client& client) const {
  const ProcNumber marker = client.number();
  inlined::acquire(lock_, client);
  ProcNumber woken = pop_front();
  bool marked = !waiters_.empty();
  if (marked) waiters_.push_back(links_, marker);
  while (true) {
    inlined::release(lock_, client);
    if (woken != no_proc && woken != marker) set_latch(client, woken);
    if (!marked) return;
    lock_.acquire(client);
    woken = pop_front();
    marked = links_.of[marker].listed.get();
  }
}

void ConditionVariable::remove(ProcNumber number) const {
  waiters_.remove(links_, number);
  links_.of[number].listed.set(false);
}

ProcNumber ConditionVariable::pop_front() const {
  const ProcNumber first = waiters_.head.get();
  if (first != no_proc) remove(first);
  return first;
}

}  // namespace shmlab
