#include "shm/buffers/mapping.hpp"

#include <algorithm>

namespace shmlab {

BufferMapping::BufferMapping(Layout& layout) : strategy_(layout.strategies()[setting::mapping]) {
  MappingRegistry::visit(
      strategy_, [&]<typename S>(std::type_identity<S>) { table_ = std::make_unique<S>(layout); });
}

// Entries with distinct tags, each naming a buffer with that tag, and as many as there are tagged
// buffers, match those one to one.
void BufferMapping::check_at_rest(const Descriptors& descriptors, Violations& violations) const {
  const auto tagged = [&](BufferId buffer) {
    return (descriptors.peek_state(buffer) & buffer_state::tag_valid) != 0;
  };
  const char* fault = nullptr;
  uint32_t bucket = 0;
  uint64_t entry_count = 0;
  std::vector<PageTag> chain;
  const MappingTable::EntryVisitor check_entry = [&](PageTag tag, BufferId buffer) {
    if (fault != nullptr) return;
    if (buffer >= descriptors.size() || !tagged(buffer) || descriptors[buffer].tag.peek() != tag) {
      fault = "an entry names a buffer that does not hold its page";
    } else if (table_->bucket_of(PageKey(tag)) != bucket || std::ranges::count(chain, tag) != 0) {
      fault = "a page has two entries, or one in the wrong bucket";
    }
    chain.push_back(tag);
    ++entry_count;
  };
  for (; bucket < table_->bucket_count() && fault == nullptr; ++bucket) {
    chain.clear();
    if (!table_->visit_bucket(bucket, check_entry)) fault = "a bucket's chain is broken";
  }

  uint64_t tagged_count = 0;
  for (BufferId buffer = 0; buffer < descriptors.size(); ++buffer) {
    tagged_count += tagged(buffer) ? 1 : 0;
  }
  if (fault == nullptr && tagged_count != entry_count) fault = "a tagged buffer has no entry";
  if (fault == nullptr && !table_->accounts_for(entry_count)) fault = "an entry has leaked";
  if (fault != nullptr) violations.push_back({"buffer-mapping", fault});
}

}  // namespace shmlab
