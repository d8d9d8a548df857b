#include "shm/locks/progress_lock.hpp"

#include "shm/registry/lwlock.hpp"

namespace shmlab {
namespace {

// For a strategy without a variable. Waiting to take its lock would not do: the holder may publish
// and then wait for the waiter. So the word also says whether the lock is held, by being one more
// than the value, and the holder's work starts only once it does.
struct VariableBeside {
  static constexpr uint64_t not_held = 0;

  Doorbell& changed;

  void update_variable(Client& /*client*/, LockId /*id*/, LockVariable variable, uint64_t value) {
    variable.value.store(value + 1);
    changed.ring_for_sleepers();
  }

  void clear_variable(Client& /*client*/, LockId /*id*/, LockVariable variable) {
    variable.value.store(not_held);
    changed.ring_for_sleepers();
  }

  std::optional<uint64_t> wait_for_variable(Client& client, LockId id, LockVariable variable,
                                            uint64_t old) {
    uint64_t seen = not_held;
    const auto differs = [&] { return (seen = variable.value.load()) != old + 1; };
    if (!differs()) changed.sleep_until(Wait(client, id.in(Mode::until_free)), differs);
    return seen == not_held ? std::nullopt : std::optional(seen - 1);
  }
};

template <typename Operation>
decltype(auto) with_keeper(const ProgressLock& lock, const Client& client, Operation operation) {
  const LockVariable variable = {lock.progress.value, lock.under_list_lock};
  return LwlockRegistry::visit(client.lwlock_strategy, [&]<typename S>(std::type_identity<S>) {
    if constexpr (requires(S& strategy) { strategy.variable_keeper(); }) {
      return operation(reinterpret_cast<S*>(lock.lock.address)->variable_keeper(), variable);
    } else {
      VariableBeside keeper = {lock.progress.changed};
      return operation(keeper, variable);
    }
  });
}

}  // namespace

bool ProgressLock::acquire(Client& client) const {
  const cpu::Observed<uint64_t>& own_sleeps = client.stats_of(lock.id).sleeps;
  const uint64_t sleeps_before = own_sleeps.get();
  lock.acquire(client, Mode::exclusive);
  with_keeper(*this, client, [&]<typename Keeper>(Keeper& keeper, LockVariable variable) {
    if constexpr (std::is_same_v<Keeper, VariableBeside>) {
      keeper.update_variable(client, lock.id, variable, unknown);
    }
  });
  return own_sleeps.get() == sleeps_before;
}

void ProgressLock::publish(Client& client, uint64_t value) const {
  with_keeper(*this, client, [&](auto& keeper, LockVariable variable) {
    keeper.update_variable(client, lock.id, variable, value);
  });
}

void ProgressLock::release(Client& client) const {
  with_keeper(*this, client, [&](auto& keeper, LockVariable variable) {
    keeper.clear_variable(client, lock.id, variable);
  });
  lock.release(client);
}

std::optional<uint64_t> ProgressLock::wait_for_change(Client& client, uint64_t old) const {
  return with_keeper(*this, client, [&](auto& keeper, LockVariable variable) {
    return keeper.wait_for_variable(client, lock.id, variable, old);
  });
}

}  // namespace shmlab
