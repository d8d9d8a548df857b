// The table from page tags to buffers, under any `mapping` strategy.
#pragma once

#include "shm/buffers/descriptors.hpp"
#include "shm/registry/mapping.hpp"

namespace shmlab {

class BufferMapping {
 public:
  // Calls `operation` with the table as its own type.
  template <typename Operation>
  [[gnu::always_inline]] decltype(auto) with_table(Operation operation) const {
    return MappingRegistry::visit(
        strategy_, [&]<typename S>(std::type_identity<S>) __attribute__((always_inline)) {
          return operation(static_cast<const S&>(*table_));
        });
  }

  explicit BufferMapping(Layout& layout);

  // Without locks, what find() and insert() return may have changed its page since.
  bool has_locks() const {
    return with_table([](const auto& table) { return table.has_locks; });
  }
  uint32_t partition_of(PageKey key) const {
    return with_table([=](const auto& table) { return table.partition_of(key); });
  }
  // Both are defined in mapping_locks.hpp.
  [[gnu::always_inline]] inline void lock(Client& client, uint32_t partition, Mode mode) const;
  [[gnu::always_inline]] inline void unlock(Client& client, uint32_t partition) const;

  [[gnu::always_inline]] BufferId find(Client& client, PageKey key) const {
    return with_table([&](const auto& table) { return table.find(client, key); });
  }
  // Returns no_buffer, or else changes nothing and returns the buffer that the key already has.
  BufferId insert(Client& client, PageKey key, BufferId buffer) const {
    return with_table([&](const auto& table) { return table.insert(client, key, buffer); });
  }
  void erase(Client& client, PageKey key) const {
    with_table([&](const auto& table) { table.erase(client, key); });
  }

  // The supervisor's.
  void prefetch_bucket(PageKey key) const {
    __builtin_prefetch(with_table([=](const auto& table) { return table.bucket_address(key); }));
  }
  void initialise() const { table_->initialise(); }
  void install(PageKey key, BufferId buffer) const { table_->install(key, buffer); }
  void check_at_rest(const Descriptors& descriptors, Violations& violations) const;

 private:
  uint8_t strategy_;
  std::unique_ptr<const MappingTable> table_;
};

}  // namespace shmlab
