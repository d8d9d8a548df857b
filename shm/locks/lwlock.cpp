#include "shm/locks/lwlock.hpp"

#include "shm/locks/lwlock/inner_spinlock.hpp"
#include "shm/registry/lwlock.hpp"

namespace shmlab {
namespace {

template <typename Operation>
decltype(auto) with_strategy(const LwLock& lock, const Client& client, Operation operation) {
  return LwlockRegistry::visit(client.lwlock_strategy, [&]<typename S>(std::type_identity<S>) {
    return operation(*reinterpret_cast<S*>(lock.address));
  });
}

// Each strategy has a function of its own, so that none pays for saving another's registers.
template <typename S>
[[gnu::noinline]] void acquire_with(const LwLock& lock, Client& client, Mode mode) {
  lock.acquire_as<S>(client, mode);
}

template <typename S>
[[gnu::noinline]] void release_with(const LwLock& lock, Client& client) {
  lock.release_as<S>(client);
}

template <typename S>
Shape shape_of(const Settings& strategies) {
  Shape shape = strategy_shape<S>();
  if constexpr (HasInnerSpinLock<S>) {
    shape.bytes = inner_spinlock_offset<S>;
    shape.append("spinlock", SpinLock::shape(strategies));
  }
  return shape;
}

}  // namespace

void LwLock::acquire(Client& client, Mode mode) const {
  with_strategy(*this, client,
                [&]<typename S>(S& /*lock*/) { acquire_with<S>(*this, client, mode); });
}

void LwLock::release(Client& client) const {
  with_strategy(*this, client, [&]<typename S>(S& /*lock*/) { release_with<S>(*this, client); });
}

bool LwLock::try_acquire(Client& client, Mode mode) const {
  return with_strategy(*this, client,
                       [&]<typename S>(S& /*lock*/) { return try_acquire_as<S>(client, mode); });
}

bool LwLock::acquire_or_wait(Client& client) const {
  EventStats& stats = client.stats_of(id);
  const EventStats before = stats;
  stats.acquires.add(1);
  const bool acquired = with_strategy(*this, client, [&](auto& lock) {
    if constexpr (requires { lock.acquire_or_wait(client, id); }) {
      return lock.acquire_or_wait(client, id);
    } else {
      if (lock.try_acquire(client, id, Mode::exclusive)) return true;
      lock.acquire(client, id, Mode::shared);  // Waits out the holder, along with other waiters.
      lock.release(client, id, Mode::shared);
      return false;
    }
  });
  if (acquired) {
    client.note_held(id.in(Mode::exclusive));
  } else {
    // The time was spent, but this was no acquisition.
    stats.acquires = before.acquires;
    stats.contended = before.contended;
    stats.last_contended = before.last_contended;
  }
  return acquired;
}

bool LwLock::may_have_other_holders(Client& client) const {
  return with_strategy(*this, client, [&](auto& lock) {
    if constexpr (requires { lock.shared_holders(client, id); }) {
      return lock.shared_holders(client, id) > 1;
    } else {
      return true;
    }
  });
}

Shape LwLock::shape(const Settings& strategies) {
  return LwlockRegistry::visit(strategies[setting::lwlock], [&]<typename S>(std::type_identity<S>) {
    return shape_of<S>(strategies);
  });
}

Shape LwLock::process_shape(const Settings& strategies) {
  return LwlockRegistry::visit(strategies[setting::lwlock], []<typename S>(std::type_identity<S>) {
    return per_process_shape<S>();
  });
}

}  // namespace shmlab
