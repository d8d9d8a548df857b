// What all mapping strategies have in common. README.md lists what a strategy provides.
#pragma once

#include <bit>
#include <functional>

#include "shm/buffers/page.hpp"
#include "shm/buffers/settings.hpp"
#include "shm/core/client.hpp"

namespace shmlab {

// A tag with its hash, which is computed once for each request.
struct PageKey {
  explicit PageKey(PageTag page = PageTag::none) : tag(page), hash(hash_of(page)) {}

  PageTag tag;
  uint32_t hash;
};

// The supervisor's side of a strategy. Its fast side is called directly: see mapping.hpp.
class MappingTable {
 public:
  using EntryVisitor = std::function<void(PageTag, BufferId)>;

  virtual ~MappingTable() = default;

  virtual void initialise() const {}
  virtual void install(PageKey key, BufferId buffer) const = 0;
  // Visits the entries of one bucket. Returns false if its chain is broken.
  virtual bool visit_bucket(uint32_t bucket, const EntryVisitor& visit) const = 0;
  // Whether the table's own books agree that it has this many entries.
  virtual bool accounts_for(uint64_t /*entry_count*/) const { return true; }

  uint32_t bucket_count() const { return bucket_mask_ + 1; }
  uint32_t bucket_of(PageKey key) const { return key.hash & bucket_mask_; }

 protected:
  explicit MappingTable(uint32_t capacity) : bucket_mask_(std::bit_ceil(capacity) - 1) {}

 private:
  uint32_t bucket_mask_;
};

}  // namespace shmlab
