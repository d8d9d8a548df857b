// A handle on a buffer's content lock: an LWLock, unless the header has it in its state word.
#pragma once

#include "shm/buffers/header/combined.hpp"
#include "shm/locks/lwlock.hpp"

namespace shmlab {

struct ContentLock {
  std::byte* address;
  LockId id;
  bool is_combined;

  void acquire(Client& client, Mode mode) const {
    is_combined ? acquire_combined(client, mode) : lwlock().acquire(client, mode);
  }
  void release(Client& client) const {
    is_combined ? release_combined(client) : lwlock().release(client);
  }
  bool try_acquire(Client& client, Mode mode) const {
    return is_combined ? lwlock().try_acquire_as<CombinedState>(client, mode)
                       : lwlock().try_acquire(client, mode);
  }
  bool may_have_other_holders(Client& client) const {
    return is_combined ? reinterpret_cast<CombinedState*>(address)->shared_holders(client, id) > 1
                       : lwlock().may_have_other_holders(client);
  }

  LwLock lwlock() const { return {address, id}; }

 private:
  [[gnu::noinline]] void acquire_combined(Client& client, Mode mode) const {
    lwlock().acquire_as<CombinedState>(client, mode);
  }
  [[gnu::noinline]] void release_combined(Client& client) const {
    lwlock().release_as<CombinedState>(client);
  }
};

}  // namespace shmlab
