#include "shm/locks/spinlock.hpp"

#include "shm/registry/spinlock.hpp"

namespace shmlab {
namespace {

// Each strategy has a function of its own, so that none pays for saving another's registers.
template <typename S>
[[gnu::noinline]] void acquire_with(const SpinLock& lock, Client& client) {
  lock.acquire_as<S>(client);
}

}  // namespace

void SpinLock::acquire(Client& client) const {
  SpinlockRegistry::visit(client.spinlock_strategy, [&]<typename S>(std::type_identity<S>) {
    acquire_with<S>(*this, client);
  });
}

void SpinLock::release(Client& client) const {
  SpinlockRegistry::visit(client.spinlock_strategy,
                          [&]<typename S>(std::type_identity<S>) { release_as<S>(client); });
}

bool SpinLock::try_acquire(Client& client) const {
  return SpinlockRegistry::visit(client.spinlock_strategy, [&]<typename S>(std::type_identity<S>) {
    if (!reinterpret_cast<S*>(address)->try_acquire(client, id_in_mode())) return false;
    if (!is_inner()) client.stats_of(id).acquires.add(1);
    client.note_held(id_in_mode());
    return true;
  });
}

Shape SpinLock::shape(const Settings& strategies) {
  return SpinlockRegistry::visit(
      strategies[setting::spinlock],
      []<typename S>(std::type_identity<S>) { return strategy_shape<S>(); });
}

Shape SpinLock::process_shape(const Settings& strategies) {
  return SpinlockRegistry::visit(
      strategies[setting::spinlock],
      []<typename S>(std::type_identity<S>) { return per_process_shape<S>(); });
}

}  // namespace shmlab
