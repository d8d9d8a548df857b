#include "shm/buffers/freelist.hpp"

#include "shm/registry/freelist.hpp"

namespace shmlab {

Freelist::Freelist(Layout& layout, const BufferClock& clock, bool counted)
    : clock_(clock),
      strategy_(layout.strategies()[setting::freelist]),
      counted_(counted),
      taken_(layout.catalog().counter({"freelist_allocations"})) {
  FreelistRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    exists_ = S::exists;
    under_strategy_lock_ = S::waits_for_lock && clock.list_index() == 0;
  });
}

Victim Freelist::take(Client& client) const {
  while (true) {
    const BufferId buffer = FreelistRegistry::visit(
        strategy_, [&]<typename S>(std::type_identity<S>) { return S::pop(clock_, client); });
    if (buffer == no_buffer) return {};
    if (counted_) clock_.list().free_count.fetch_sub(1);
    if (const Victim victim = claim_popped(client, buffer)) return victim;
  }
}

void Freelist::push(Client& client, BufferId buffer) const {
  const bool pushed = FreelistRegistry::visit(strategy_, [&]<typename S>(std::type_identity<S>) {
    return S::push(clock_, client, buffer);
  });
  if (pushed && counted_) clock_.list().free_count.fetch_add(1);
}

BufferId Freelist::pop_locked() const { return SpinLockFreelist::pop_locked(clock_); }

Victim Freelist::claim_popped(Client& client, BufferId buffer) const {
  const std::optional<BufferState> state = clock_.descriptors.claim(client, buffer, 0);
  if (!state) return {};
  client.count(taken_);
  return {buffer, *state};
}

bool Freelist::looks_empty() const { return SpinLockFreelist::first(clock_) == no_buffer; }

int32_t Freelist::length() const { return clock_.list().free_count.load(); }

void Freelist::initialise(BufferId first) const {
  const uint32_t count = clock_.descriptors.size();
  if (!exists_) first = count;
  const auto listed = [&](BufferId buffer) { return buffer < count ? buffer : no_buffer; };
  for (BufferId buffer = 0; buffer < count; ++buffer) {
    clock_.descriptors[buffer].free_next.init(buffer < first ? BufferDesc::not_listed
                                                             : listed(buffer + 1));
  }
  clock_.list().first_free.init(listed(first));
  clock_.list().free_count.init(static_cast<int32_t>(count - first));
}

// A walk that ends after as many steps as there are marked buffers has met each exactly once.
void Freelist::check_at_rest(Violations& violations) const {
  const Descriptors& descriptors = clock_.descriptors;
  uint32_t marked_count = 0;
  for (BufferId buffer = 0; buffer < descriptors.size(); ++buffer) {
    marked_count += descriptors[buffer].free_next.peek() != BufferDesc::not_listed ? 1 : 0;
  }
  uint32_t length = 0;
  auto buffer = static_cast<BufferId>(clock_.list().first_free.peek());
  for (; buffer < descriptors.size() && length <= marked_count; ++length) {
    buffer = descriptors[buffer].free_next.peek();
  }
  if (buffer != no_buffer) {
    violations.push_back({"freelist", "the freelist has a cycle, or leads to a buffer in use"});
  } else if (length != marked_count) {
    violations.push_back({"freelist", fmt::format("the freelist has lost {} of its {} buffers",
                                                  marked_count - length, marked_count)});
  }
}

}  // namespace shmlab
